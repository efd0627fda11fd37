-- Takes a host's next turn, or holds the host. It runs atomically, and all its
-- times are microseconds on the server's clock.
--
-- All turns and holds are fields of one hash, which every call touches. So a full
-- server evicts it last, and it is lost whole or not at all. Each caller says when
-- it last heard from the server, and how far ahead turns were being given then:
--
--   10:00:00  a caller is told that some turn was given 30 s ahead
--   10:00:05  Redis restarts, and the hash is gone
--   10:00:06  the caller asks again, and the new hash was born after its last call
--
-- Any host may have had a turn as late as 10:00:36, so all are taken to have had
-- one. That is cut to a minute ahead: one early request is a smaller harm than a
-- stalled crawl. Holds come back from the machines that know of them.
local ownKey, fleet = KEYS[1], KEYS[2]
local field, action = 'host ' .. ARGV[1], ARGV[2]
local length, maxWait = tonumber(ARGV[3]), tonumber(ARGV[4]) -- length is of the gap or the hold
local callerHeard, callerLead = tonumber(ARGV[5]), tonumber(ARGV[6])

local minute, hour, day = 60e6, 3600e6, 86400e6
local lifetime = 60 * 86400 -- in seconds; longer than a file's, so volatile-ttl evicts those first

-- A full server refuses a script whose first write needs memory. This one needs
-- none, and so lets the rest through.
redis.call('EXPIRE', fleet, lifetime)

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
local born, last, floor, lead = readNumbers(fleet, 'born', 'last', 'floor', 'lead')
if born == 0 or last < callerHeard then
  born = math.max(now, callerHeard + 1)
end
if callerHeard > 0 and callerHeard < born then
  floor = math.max(floor, born + callerLead)
end
floor, last = math.min(floor, born + minute), math.max(last, now, born)

local known = redis.call('HGET', fleet, field)
local start, lastGap, heldUntil = splitHost(known)
local wait, changed = 0, false
if action == 'hold' then
  if length > 0 and now + length > heldUntil then
    heldUntil, changed = now + length, true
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
    start, lastGap, lead, changed = now + wait, length, math.max(lead, wait), true
    redis.call('HSET', ownKey, 'start', start, 'gap', length)
    redis.call('PEXPIRE', ownKey, whole(math.ceil((wait + length) / 1000) + 60000))
  end
end

if changed then
  if not known then
    dropIdleHosts(now)
  end
  redis.call('HSET', fleet, field, whole(start) .. ' ' .. whole(lastGap) .. ' ' .. whole(heldUntil))
end
redis.call('HSET', fleet, 'born', born, 'last', last, 'floor', floor, 'lead', lead)
redis.call('EXPIRE', fleet, lifetime)
return {whole(wait), changed and '1' or '0', whole(last), whole(lead)}
