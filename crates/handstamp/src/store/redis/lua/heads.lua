-- Reads a large record without its sessions' data. HSCAN would copy each value before it filters.
--
-- KEYS  1 the record
-- Replies {field, value, ...}.

local names, reply = {}, {}
for _, name in ipairs(redis.call('HKEYS', KEYS[1])) do
  if string.sub(name, 1, 1) ~= 'd' then names[#names + 1] = name end
end
if #names > 0 then
  for i, value in ipairs(redis.call('HMGET', KEYS[1], unpack(names))) do
    reply[2 * i - 1], reply[2 * i] = names[i], value
  end
end
return reply
