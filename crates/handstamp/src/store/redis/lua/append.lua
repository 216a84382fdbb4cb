-- Appends events on Cluster, where the stream is not in the commit's slot.
--
-- KEYS  1 the stream
-- ARGV  1 the stream's length, then the events
-- Replies 1.

for i = 2, #ARGV do
  redis.call('XADD', KEYS[1], 'MAXLEN', '~', ARGV[1], '*', 'event', ARGV[i])
end
return 1
