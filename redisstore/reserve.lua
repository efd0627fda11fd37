-- Takes a host's next turn, or holds the host. It runs atomically, and all its
-- times are microseconds on the server's clock.
--
-- All turns and holds are fields of one hash, which every call touches. So a full
-- server evicts it last, and it is lost whole or not at all. Each caller says when
-- it last saw the hash written. If the hash was born after that, or is older, data
-- was lost, and every host is taken to have had a turn at its birth. Holds come
-- back from the machines that know of them.
local fleet, ownKey = KEYS[1], ARGV[8]
local field, action = 'host ' .. ARGV[1], ARGV[2]
local length, maxWait = tonumber(ARGV[3]), tonumber(ARGV[4]) -- length is of the gap or the hold
local callerHeard, lastLoss, lossBefore = tonumber(ARGV[5]), tonumber(ARGV[6]), tonumber(ARGV[7])

local minute, hour, day = 60e6, 3600e6, 86400e6
local lifetime = 60 * 86400 -- in seconds; longer than a file's, so volatile-ttl evicts those first

local function readNumbers(key, ...)
  local values = redis.call('HMGET', key, ...)
  for i, value in ipairs(values) do
    values[i] = tonumber(value) or 0
  end
  return unpack(values)
end

local function whole(number) return string.format('%.0f', number) end

-- A host's field holds its last turn, that turn's gap, and the end of its hold.
local function splitHost(value)
  local start, gap, heldUntil = string.match(value or '0 0 0', '^(%d+) (%d+) (%d+)$')
  return tonumber(start), tonumber(gap), tonumber(heldUntil)
end

-- For each host that is added, a few are picked at random, and dropped if they
-- have had nothing to wait for in an hour.
local function dropIdleHosts(now)
  local sample = redis.call('HRANDFIELD', fleet, 4, 'WITHVALUES')
  for i = 1, #sample, 2 do
    if string.sub(sample[i], 1, 5) == 'host ' then
      local start, gap, heldUntil = splitHost(sample[i + 1])
      if math.max(start + math.min(gap, day), heldUntil) + hour < now then
        redis.call('HDEL', fleet, sample[i])
      end
    end
  end
end

local time = redis.call('TIME')
local now = time[1] * 1e6 + time[2]

-- The hash covers the time from born to last. No host is taken to have had its
-- last turn before floor.
local born, last, floor = readNumbers(fleet, 'born', 'last', 'floor')
local known = redis.call('HGET', fleet, field)
local start, lastGap, heldUntil = splitHost(known)

if action == 'hold' and length == 0 then
  -- A loss is left for the caller's next write to find.
  local heard = last
  if callerHeard > 0 and callerHeard < born then
    heard = callerHeard
  end
  return {whole(math.max(heldUntil - now, 0)), '0', whole(heard), '0'}
end

-- A full server refuses a script whose first write needs memory. This one needs
-- none, and so lets the rest through.
redis.call('EXPIRE', fleet, lifetime)

if born == 0 or last < callerHeard then
  born = math.max(now, callerHeard + 1)
end
if callerHeard > 0 and callerHeard < born then
  floor = math.max(floor, born)
end
-- A stored floor may be far off, and would then stall every host.
floor, last = math.min(floor, born + minute), math.max(last, now, born)

local wait, changed = 0, false
if action == 'hold' then
  changed = now + length > heldUntil
  heldUntil = math.max(heldUntil, now + length)
  wait = heldUntil - now
else
  -- In version 1 of the stored format, a host's turn is in a key of its own.
  -- Such a key still counts until it expires, but none is ever written.
  -- It is not among KEYS, and a failure to read it counts as its absence: while
  -- a cluster moves a slot, it refuses any command that names a missing key.
  local isRead, ownStart, ownGap = pcall(readNumbers, ownKey, 'start', 'gap')
  if isRead and ownStart > start then
    start, lastGap = ownStart, ownGap
  end
  -- If losses come so often that this host would spend most of its time waiting
  -- after them, it does not wait: an early request is a smaller harm than a stall.
  local previous, earlierLoss = start, floor > lastLoss and lastLoss or lossBefore
  if earlierLoss == 0 or floor - earlierLoss > 2 * length then
    previous = math.max(start, floor)
  end
  -- The last turn's gap holds too, but for a day at most: a site must be able
  -- to take back an absurd one.
  if previous > 0 then
    wait = math.max(previous + math.max(length, math.min(lastGap, day)) - now, 0)
  end
  if wait <= maxWait then
    start, lastGap, changed = now + wait, length, true
  end
end

if changed then
  if not known then
    dropIdleHosts(now)
  end
  redis.call('HSET', fleet, field, whole(start) .. ' ' .. whole(lastGap) .. ' ' .. whole(heldUntil))
end
redis.call('HSET', fleet, 'born', born, 'last', last, 'floor', floor)
redis.call('EXPIRE', fleet, lifetime)
return {whole(wait), changed and '1' or '0', whole(last), whole(floor)}
