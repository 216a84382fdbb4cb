-- Sends requests that were built before the clock started, and counts replies other than 200.
--
-- Arguments: FOLDER ORDER SEED PORT... with one thread a port.
-- Reads from FOLDER: `template`, a request with one `%s`, and `values`, a line for each request.
-- Writes there: `summary`, as JSON, and `cookies`, if that file exists.

local ffi = require("ffi")
ffi.cdef([[
  int getpid(void);
  int kill(int pid, int signal);
  int usleep(unsigned microseconds);
]])

local SIGINT = 2
local ACTIVE_SESSIONS = 256
local BURST_LENGTH = 16

-- wrk passes values between its threads' Lua states only as globals.
-- luacheck: globals thread_number folder refused first_refusal cookies

local function exists(name)
  local file = io.open(folder .. "/" .. name)
  return file ~= nil and file:close()
end

local function write(name, text)
  local file = assert(io.open(folder .. "/" .. name, "w"))
  file:write(text)
  file:close()
end

local function build_requests()
  local file = assert(io.open(folder .. "/template"))
  local head, tail = file:read("*a"):match("^(.-)%%s(.*)$")
  file:close()
  local requests = {}
  for value in io.lines(folder .. "/values") do
    requests[#requests + 1] = head .. value .. tail
  end
  return requests
end

-- Each order returns a function that gives the next request.
local orders = {}

function orders.random(requests)
  local count = #requests
  return function()
    return requests[math.random(count)]
  end
end

-- Threads walk the same sessions, each sending its share of every burst.
function orders.bursts(requests, threads)
  local count, length = #requests, BURST_LENGTH / threads
  local newest = math.random(count)
  local active, left = {}, {}
  local function admit(slot, checks)
    newest = newest % count + 1
    active[slot], left[slot] = requests[newest], checks
  end
  for slot = 1, ACTIVE_SESSIONS do
    admit(slot, slot % length + 1)
  end
  return function()
    local slot = math.random(ACTIVE_SESSIONS)
    if left[slot] == 0 then
      admit(slot, length)
    end
    left[slot] = left[slot] - 1
    return active[slot]
  end
end

function orders.once(requests)
  local sent = 0
  return function()
    sent = sent + 1
    -- An empty request leaves the connection idle.
    return requests[sent] or ""
  end
end

local threads = {}

function setup(thread)
  threads[#threads + 1] = thread
  thread:set("thread_number", #threads)
end

local next_request
local unanswered = math.huge

function init(args)
  local order, seed, ports = args[2], tonumber(args[3]), { unpack(args, 4) }
  folder, refused = args[1], 0
  cookies = exists("cookies") and {} or nil
  wrk.thread.addr = wrk.lookup(wrk.host, ports[thread_number])[1]
  math.randomseed(seed)

  local requests = build_requests()
  local in_order = orders[order](requests, #ports)
  if order == "once" then
    unanswered = #requests
  end

  -- wrk starts each thread as soon as it is ready, but its clock only after the last.
  local function after_all_threads()
    while not exists("ready") do
      ffi.C.usleep(500)
    end
    next_request = in_order
    return in_order()
  end
  -- wrk asks its first thread for one request that it only inspects.
  local function sample()
    next_request = after_all_threads
    return requests[1]
  end
  next_request = thread_number == 1 and sample or after_all_threads

  collectgarbage()
  if thread_number == #ports then
    write("ready", "")
  end
end

function request()
  return next_request()
end

local function stop()
  wrk.thread:stop()
  -- The main thread sleeps out the whole duration unless a signal wakes it.
  ffi.C.kill(ffi.C.getpid(), SIGINT)
end

function response(status, headers)
  if status ~= 200 then
    refused = refused + 1
    first_refusal = first_refusal or status
  elseif cookies then
    local cookie = headers["set-cookie"] or headers["Set-Cookie"]
    cookies[#cookies + 1] = cookie and cookie:match("^[^;]*")
  end
  unanswered = unanswered - 1
  if unanswered == 0 then
    stop()
  end
end

function done(summary, latency)
  local bad_replies, bad_status = 0, 0
  for _, thread in ipairs(threads) do
    bad_replies = bad_replies + thread:get("refused")
    bad_status = thread:get("first_refusal") or bad_status
  end
  folder = threads[1]:get("folder")
  if exists("cookies") then
    write("cookies", table.concat(threads[1]:get("cookies"), "\n"))
  end
  local errors = summary.errors
  write("summary", string.format(
    '{"requests":%d,"microseconds":%d,"p99":%d,"bad_replies":%d,"bad_status":%d,"errors":%d}',
    summary.requests, summary.duration, latency:percentile(99), bad_replies, bad_status,
    errors.connect + errors.read + errors.write + errors.timeout
  ))
end
