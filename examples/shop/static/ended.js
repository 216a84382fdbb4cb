// Shows the notice as soon as this page's session ends, on whichever instance that happens.
const notice = /** @type {HTMLDialogElement} */ (document.querySelector("#ended"));
/** @type {EventSource} */
let events;

/** @param {string | null} reason */
function show(reason) {
  for (const sentence of notice.querySelectorAll("[data-reason]")) {
    sentence.toggleAttribute("hidden", sentence.getAttribute("data-reason") !== reason);
  }
  notice.showModal();
}

// The browser gives up on any reply but 200: a 401 has the reason, and a 502 or 503 will pass.
async function recover() {
  const reply = await fetch("/ended", { method: "HEAD" }).catch(() => null);
  if (reply?.status === 401) show(reply.headers.get("x-session-reason"));
  else setTimeout(listen, 2000);
}

function listen() {
  events?.close();
  // Over HTTP/1.1 a browser opens only six connections to a host, so hidden tabs hold none.
  if (document.hidden) return;
  events = new EventSource("/ended");
  events.onmessage = ({ data }) => {
    events.close();
    // The same browser has signed in again, so this page only needs the new cookie.
    if (data === "rotated") setTimeout(listen, 2000);
    else show(data);
  };
  events.onerror = () => {
    if (events.readyState === EventSource.CLOSED) recover();
  };
}

document.addEventListener("visibilitychange", listen);
listen();
