-- Takes a host's next turn, or holds the host. It runs atomically, and all its
-- times are microseconds on the server's clock.
--
-- Redis can lose data: it restarts, fails over, or evicts keys when it is full. A
-- lost turn would let the next request go early, so a loss must show. All turns
-- are therefore fields of one hash, which is lost whole or not at all, and which
-- says what span of time it covers. Each caller says when it last heard from the
-- server, and the longest wait for a turn that it knows of. For example:
--
--   10:00:00  a caller is told that some turn was given 30 s ahead
--   10:00:05  Redis restarts, and the hash is gone
--   10:00:06  the caller asks again; the hash begins after its last call
--
-- Any host may have had a turn as late as 10:00:36, so all are taken to have.
--
-- A hold can last a day, which is too long to assume of every host. Instead each
-- caller is told of every hold, and brings it back when it asks about that host.
local ownKey, fleet = KEYS[1], KEYS[2]
local host, action = ARGV[1], ARGV[2]
local length, maxWait = tonumber(ARGV[3]), tonumber(ARGV[4]) -- of the gap or the hold
local callerHeard, callerLongestWait = tonumber(ARGV[5]), tonumber(ARGV[6])
local callerHolds, callerHeldUntil = tonumber(ARGV[7]), tonumber(ARGV[8])

local hour, day = 3600e6, 86400e6
local logSize = 1024

local function readNumbers(key, ...)
  local values = redis.call('HMGET', key, ...)
  for i, value in ipairs(values) do
    values[i] = tonumber(value) or 0
  end
  return unpack(values)
end

local function whole(number) return string.format('%.0f', number) end

local function splitHost(value)
  local start, gap, heldUntil = string.match(value, '^(%d+) (%d+) (%d+)$')
  return tonumber(start), tonumber(gap), tonumber(heldUntil)
end

local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]

-- The hash covers the time from born to last. No host is taken to have had its
-- last turn before floor, nor an unknown host before dropped.
local born, last, floor, longestWait, dropped, holds =
  readNumbers(fleet, 'born', 'last', 'floor', 'lead', 'dropped', 'holds')
if born == 0 or last < callerHeard then
  born = math.max(now, callerHeard + 1)
  holds = born -- past any number that was given before the loss
end
if callerHeard > 0 and callerHeard < born then
  floor = math.max(floor, born + callerLongestWait)
end
last = math.max(last, now, born)

local known = redis.call('HGET', fleet, 'host ' .. host)
local start, lastGap, heldUntil = dropped, 0, 0
if known then
  start, lastGap, heldUntil = splitHost(known)
end

local wait, taken, changed = 0, 0, false
if action == 'hold' then
  local wanted = math.max(length > 0 and now + length or 0, callerHeldUntil)
  if wanted > math.max(heldUntil, now) then
    heldUntil, changed = wanted, true
    holds = math.max(holds, callerHolds) + 1
    redis.call('HSET', fleet, 'log ' .. holds % logSize, whole(heldUntil) .. ' ' .. host)
  end
  wait = math.max(heldUntil - now, 0)
else
  -- The first release keeps each host's turn in a key of its own. Both are read
  -- and written, so that the two can share a fleet.
  local ownStart, ownGap = readNumbers(ownKey, 'start', 'gap')
  if ownStart > start then
    start, lastGap = ownStart, ownGap
  end
  -- The last turn's gap holds too, but for a day at most: a site must be able
  -- to take back an absurd one.
  local previous = math.max(start, floor)
  if previous > 0 then
    wait = math.max(previous + math.max(length, math.min(lastGap, day)) - now, 0)
  end
  if wait <= maxWait then
    start, lastGap, taken = now + wait, length, 1
    longestWait = math.max(longestWait, wait)
    redis.call('HSET', ownKey, 'start', start, 'gap', length)
    redis.call('PEXPIRE', ownKey, whole(math.ceil((wait + length) / 1000) + 60000))
  elseif not known then
    lastGap = math.max(lastGap, length) -- or it could be dropped again while it waits
  end
  changed = true
end

if changed then
  -- For each host that is added, a few are picked at random and dropped if they
  -- have been idle for an hour.
  local sample = known and {} or redis.call('HRANDFIELD', fleet, 4, 'WITHVALUES')
  for i = 1, #sample, 2 do
    local otherStart, otherGap, otherHeldUntil = splitHost(sample[i + 1])
    local isHost = string.sub(sample[i], 1, 5) == 'host '
    if isHost and math.max(otherStart + math.min(otherGap, day), otherHeldUntil) + hour < now then
      redis.call('HDEL', fleet, sample[i])
      dropped = math.max(dropped, otherStart)
    end
  end
  redis.call('HSET', fleet, 'host ' .. host, whole(start) .. ' ' .. whole(lastGap) .. ' ' .. whole(heldUntil))
end
redis.call('HSET', fleet, 'born', born, 'last', last, 'floor', floor, 'lead', longestWait, 'dropped', dropped, 'holds', holds)
redis.call('EXPIRE', fleet, 30 * 86400)

local reply = {whole(wait), whole(taken), whole(last), whole(longestWait), whole(holds)}
for number = math.max(callerHolds, holds - logSize) + 1, holds do
  reply[#reply + 1] = redis.call('HGET', fleet, 'log ' .. number % logSize) or nil
end
return reply
