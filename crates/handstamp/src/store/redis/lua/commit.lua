-- Applies commits, each to one hash and only if its guarded fields are unchanged. Decodes no value.
--
-- KEYS  a record for each commit, then the event stream if there are events
-- ARGV  1 how many commits      2 the writer's handle
--       3 the holders' channel prefix      4 the watchers' channel      5 the stream's length
--       then for each commit:
--       its header, packed as HEADER and named in `commit`
--       its note, {"lane":[sequence,until when to remember it]}, or "" if it needs none
--       when the record expires
--       the guarded fields, their values ("" is no field), field and value for each set,
--       a field for each removal, and the events
-- Replies with one item for each commit:
--       1 or {1, holder, ms left, ...} if applied, now or earlier;
--       0 if not, or {0, field, value, ...} if the record should not exist but does, and is small;
--       or the error of a command that failed.

local HEADER = '<BBBBI4I4I4I4dd'
local AT, NOT_BEFORE = 0, 1
local call, try, unpack, KEYS, ARGV = redis.call, redis.pcall, unpack, KEYS, ARGV
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local NOTHING, ended = {}, {}

-- Adds the other lanes' notes that still matter, and gives this lane's last sequence number.
local function merge(note, stored)
  local last
  for lane, sequence, keep in string.gmatch(stored, '("[^"]+":%[)(%d+),(%d+)') do
    if string.find(note, lane, 2, true) == 2 then
      last = tonumber(sequence)
    elseif tonumber(keep) > now then
      note = string.sub(note, 1, -2) .. ',' .. lane .. sequence .. ',' .. keep .. ']}'
    end
  end
  return note, last
end

-- Nil for a hash with no field that a read would show: it counts as absent, as for the reader.
local function refuse_creation(key)
  local cursor, heads = unpack(call('HSCAN', key, '0', 'MATCH', '[^d]*', 'COUNT', '32'))
  if cursor ~= '0' then return 0 end
  if #heads > 0 then return { 0, unpack(heads) } end
end

local function recall(key, leases, sequence)
  local reply = { 1 }
  for holder, ends in string.gmatch(leases, '"([^"]+)":(%d+)') do
    if holder ~= ARGV[2] and tonumber(ends) > now then
      try('PUBLISH', ARGV[3] .. holder, string.format('recall %s %s %d', key, ARGV[2], sequence))
      reply[#reply + 1] = holder
      reply[#reply + 1] = ends - now
    end
  end
  return reply
end

-- Where the next commit's arguments begin.
local following = 6
local may_remove, may_expire

local function commit(key)
  local at = following
  local creates, expiry, recalls, wakes, guarded, set, removed, told, sequence, void_at =
    struct.unpack(HEADER, ARGV[at])
  local note, expires_at, guards = ARGV[at + 1], ARGV[at + 2], at + 3
  local expected = guards + guarded
  local sets = expected + guarded
  local removals = sets + 2 * set
  local events = removals + removed
  following = events + told

  local found, skipped = NOTHING, 2
  if note == '' then
    found, skipped = try('HMGET', key, unpack(ARGV, guards, expected - 1)), 0
  elseif creates == 0 or call('EXISTS', key) == 1 then
    found = try('HMGET', key, 'commits', 'leases', unpack(ARGV, guards, expected - 1))
  end
  if found.err then
    if not string.find(found.err, 'WRONGTYPE', 1, true) then error(found) end
    call('DEL', key)
    found = NOTHING
  end

  local last
  if note ~= '' and found[1] then note, last = merge(note, found[1]) end
  if last == sequence then
    -- WAIT confirms only what its own connection wrote.
    call('HSET', key, 'commits', note)
  else
    if now >= void_at or last and last > sequence then return 0 end
    local refusal = creates == 1 and found ~= NOTHING and refuse_creation(key)
    if refusal then return refusal end
    for i = 1, guarded do
      if (found[skipped + i] or '') ~= ARGV[expected + i - 1] then return 0 end
    end

    -- A denied command must fail before the note is set, or a resend would take half a commit for
    -- the whole. So each comes first: for good where it can, else once a call in a harmless form.
    if removed > 0 then may_remove = may_remove or call('HDEL', key, '') end
    if expiry == AT then
      may_expire = may_expire or call('PEXPIREAT', key, expires_at, 'GT')
    elseif expiry == NOT_BEFORE then
      call('PEXPIREAT', key, expires_at, 'GT')
    else
      call('PERSIST', key)
    end

    -- Set, then remove: a script that empties a key fails halfway while the key's slot migrates.
    if note == '' then
      call('HSET', key, unpack(ARGV, sets, removals - 1))
    else
      call('HSET', key, 'commits', note, unpack(ARGV, sets, removals - 1))
    end
    if removed > 0 then call('HDEL', key, unpack(ARGV, removals, events - 1)) end
    if expiry == AT then call('PEXPIREAT', key, expires_at) end

    -- No promise rests on events or on pub/sub, so their errors are let pass.
    for i = events, following - 1 do
      try('XADD', KEYS[#KEYS], 'MAXLEN', '~', ARGV[5], '*', 'event', ARGV[i])
    end
    if wakes == 1 then ended[#ended + 1] = key end
  end
  return recalls == 1 and found[2] and recall(key, found[2], sequence) or 1
end

local replies = {}
for i = 1, tonumber(ARGV[1]) do
  -- One commit's error must not pass for the others'.
  local passed, reply = pcall(commit, KEYS[i])
  replies[i] = passed and reply or { err = type(reply) == 'table' and reply.err or reply }
end
if #ended > 0 then try('PUBLISH', ARGV[4], 'ended ' .. table.concat(ended, ' ')) end
return replies
