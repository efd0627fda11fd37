-- Takes a host's next slot. Times are microseconds on the server's clock.
--
-- A server that restarts may have lost slots that requests are still waiting
-- for. So each caller says when it last heard from the server (seen) and how far
-- ahead slots were then being given (lead). If the data does not reach back to
-- that call, every host is taken to have had a slot at the furthest such time.
local hostKey, fleetKey = KEYS[1], KEYS[2]
local gap, maxWait, seen, callerLead = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local day = 86400e6

local function read(key, ...)
  local values = redis.call('HMGET', key, ...)
  for i, value in ipairs(values) do
    values[i] = tonumber(value) or 0
  end
  return unpack(values)
end

local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]

-- The data is whole from born to last.
local born, last, floor, lead = read(fleetKey, 'born', 'last', 'floor', 'lead')
if born == 0 or last < seen then
  born = math.max(now, seen + 1)
end
if seen > 0 and seen < born then
  floor = math.max(floor, born + callerLead)
end
last = math.max(last, now, born)

-- The last request's gap holds too, but for a day at most: a site must be able
-- to take back an absurd one.
local start, lastGap = read(hostKey, 'start', 'gap')
start = math.max(start, floor)
local wait = 0
if start > 0 then
  wait = math.max(start + math.max(gap, math.min(lastGap, day)) - now, 0)
end

local ok = 0
if wait <= maxWait then
  ok, lead = 1, math.max(lead, wait)
  redis.call('HSET', hostKey, 'start', now + wait, 'gap', gap)
  redis.call('PEXPIRE', hostKey, math.ceil((wait + gap) / 1000) + 60000)
end
redis.call('HSET', fleetKey, 'born', born, 'last', last, 'floor', floor, 'lead', lead)
redis.call('EXPIRE', fleetKey, 30 * 86400)
return {wait, ok, last, lead}
