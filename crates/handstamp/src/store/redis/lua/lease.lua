-- Reads one session and notes who may answer for it from memory.
--
-- KEYS  1 the record
-- ARGV  1 the holder   2 the lease's length in ms   3 to 6 the fields; the third is the head
-- Replies with the fields' values. Without a head there is no lease.

local found = redis.call('HMGET', KEYS[1], ARGV[3], ARGV[4], ARGV[5], ARGV[6], 'leases')
if found[3] then
  local time = redis.call('TIME')
  local now = time[1] * 1000 + math.floor(time[2] / 1000)
  local leases = string.format('{"%s":%d', ARGV[1], now + ARGV[2])
  for entry, holder, ends in string.gmatch(found[5] or '', '("([^"]+)":(%d+))') do
    if holder ~= ARGV[1] and tonumber(ends) > now then leases = leases .. ',' .. entry end
  end
  redis.call('HSET', KEYS[1], 'leases', leases .. '}')
end
found[5] = nil
return found
