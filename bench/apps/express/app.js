// The benchmark application on express-session with connect-redis.
import { RedisStore } from "connect-redis";
import express from "express";
import session from "express-session";
import { createClient } from "redis";

const [port, url] = process.argv.slice(2);
const client = await createClient({ url }).connect();
let writes = 0;

const app = express();
// No other contender hashes its replies.
app.set("etag", false);
app.use(
  session({
    // The store renews this TTL on every request, with no need to send the cookie again.
    store: new RedisStore({ client, ttl: 30 * 60 }),
    resave: false,
    saveUninitialized: false,
    secret: "the same on every instance",
  }),
);

// Regenerating costs a DEL, and a request with no cookie has no id to fixate.
function newSessionId(request, _response, next) {
  if (request.headers.cookie) request.session.regenerate(next);
  else next();
}

function loggedIn(request, response, next) {
  if (request.session.user) next();
  else response.sendStatus(401);
}

app.post("/login", newSessionId, (request, response) => {
  const { user } = request.query;
  request.session.user = user;
  request.session.profile = {
    name: `User ${user}`,
    email: `user${user}@example.com`,
    role: "customer",
    locale: "en-GB",
    timezone: "Europe/Amsterdam",
  };
  response.send("ok");
});

app.get("/profile", loggedIn, (request, response) => {
  response.send(request.session.user);
});

app.post("/write", loggedIn, (request, response) => {
  request.session.seen = writes++;
  response.send("ok");
});

app.post("/logout", (request, response, next) => {
  request.session.destroy((error) => (error ? next(error) : response.send("ok")));
});

app.listen(Number(port), "127.0.0.1");
