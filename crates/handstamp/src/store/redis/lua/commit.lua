-- Applies writes to one hash if its guarded fields are unchanged. Decodes no value.
--
-- KEYS  1 the record   2 the event stream, if there are events
-- ARGV  1 writer       2 sequence number
--       3 when the commit becomes void      4 until when to remember it
--       5 "1" if the record must not exist
--       6 "at", "not before" or "never"     7 the expiry
--       8 the holders' channel prefix       9 the recall to send them, or ""
--      10 the channel to wake watchers on, or ""   11 the stream's length
--      12, 13, 14 how many guards, sets and removals follow, then:
--      field and value for each guard ("" is no field), field and value for each set,
--      a field for each removal, and the events
-- Replies 1 or {1, holder, ms left, ...} if applied, now or earlier;
--      0 if not, or {0, field, value, ...} if the record should not exist but does, and is small.

local key, writer, sequence = KEYS[1], ARGV[1], ARGV[2]
local sets = 15 + 2 * ARGV[12]
local removals = sets + 2 * ARGV[13]
local events = removals + ARGV[14]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local found = {}
local exists = ARGV[5] == '' or redis.call('EXISTS', key) == 1
if exists then
  local fields = { 'commits', 'leases' }
  for i = 15, sets - 1, 2 do fields[#fields + 1] = ARGV[i] end
  found = redis.pcall('HMGET', key, unpack(fields))
  if found.err then
    if not string.find(found.err, 'WRONGTYPE', 1, true) then return found end
    redis.call('DEL', key)
    found, exists = {}, false
  end
end

local repeated = false
local commits = '{"' .. writer .. '":[' .. sequence .. ',' .. ARGV[4] .. ']'
for entry, id, number, keep in string.gmatch(found[1] or '', '("([^"]+)":%[(%d+),(%d+)%])') do
  if id ~= writer then
    if tonumber(keep) > now then commits = commits .. ',' .. entry end
  elseif tonumber(number) > tonumber(sequence) then
    return 0
  else
    repeated = number == sequence
  end
end
commits = commits .. '}'

if repeated then
  -- WAIT confirms only what its own connection wrote.
  redis.call('HSET', key, 'commits', commits)
else
  if now >= tonumber(ARGV[3]) then return 0 end
  if exists and ARGV[5] ~= '' then
    local cursor, heads = unpack(redis.call('HSCAN', key, '0', 'MATCH', '[^d]*', 'COUNT', '32'))
    if cursor ~= '0' then return 0 end
    -- A hash with no field that a read would show counts as absent, as it does for the reader.
    if #heads > 0 then return { 0, unpack(heads) } end
  end
  for i = 1, tonumber(ARGV[12]) do
    if (found[2 + i] or '') ~= ARGV[14 + 2 * i] then return 0 end
  end

  -- Set first: a script that empties a key fails halfway while the key's slot migrates.
  redis.call('HSET', key, 'commits', commits, unpack(ARGV, sets, removals - 1))
  if events > removals then redis.call('HDEL', key, unpack(ARGV, removals, events - 1)) end
  if ARGV[6] == 'at' then
    redis.call('PEXPIREAT', key, ARGV[7])
  elseif ARGV[6] == 'never' then
    redis.call('PERSIST', key)
  else
    redis.call('PEXPIREAT', key, ARGV[7], 'GT')
  end

  -- No promise rests on events or on pub/sub, so their errors are let pass.
  for i = events, #ARGV do
    redis.pcall('XADD', KEYS[2], 'MAXLEN', '~', ARGV[11], '*', 'event', ARGV[i])
  end
  if ARGV[10] ~= '' then redis.pcall('PUBLISH', ARGV[10], key) end
end

if ARGV[9] == '' or not found[2] then return 1 end
local reply = { 1 }
for holder, ends in string.gmatch(found[2], '"([^"]+)":(%d+)') do
  if tonumber(ends) > now and holder ~= string.sub(writer, 1, #holder) then
    redis.pcall('PUBLISH', ARGV[8] .. holder, ARGV[9])
    reply[#reply + 1] = holder
    reply[#reply + 1] = ends - now
  end
end
return reply
