-- 2,000 villagers run errands for 800 ticks. Each errand is a coroutine that waits for a delivery with a time limit,
-- its villager awaits it, and listeners keep the score.
-- As in most Lua schedulers, a race is one wait with a timeout, and a listener is a queued call and not a coroutine.
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield
local VILLAGERS, TICKS, DELIVERIES = 2000, 800, 200

local now, current = 0, nil
local ready, payloads, ready_count = {}, {}, 0
local sleepers, timeouts = {}, {} -- By the tick in which they are due.

local function enqueue(job, payload)
  ready_count = ready_count + 1
  ready[ready_count], payloads[ready_count] = job, payload
end
local function step(task, ...)
  local outer = current
  current = task
  task.waiting = false
  local ok, result = resume(task.thread, ...)
  if not ok then error(result) end
  current = outer
  if not task.waiting then
    task.ended, task.result = true, result
    if task.awaiter then enqueue(task.awaiter, result) end
  end
end
local function spawn(body, ...)
  local task = { thread = create(body), waiting = false, ended = false }
  step(task, ...)
  return task
end
local function suspend()
  current.waiting = true
  return yield()
end
local function await(task)
  if task.ended then return task.result end
  task.awaiter = current
  return suspend()
end
local function schedule(calendar, ticks, task)
  local due = calendar[now + ticks]
  if due then due[#due + 1] = task else calendar[now + ticks] = { task } end
end
local function wait_ticks(ticks)
  schedule(sleepers, ticks, current)
  suspend()
end
local function new_event() return { listeners = {}, waiters = {} } end
local function on(event, listener) event.listeners[#event.listeners + 1] = listener end
-- Gives the payload, or nil once the time is up.
local function wait_for(event, seconds)
  event.waiters[#event.waiters + 1] = current
  current.event = event
  schedule(timeouts, math.floor(seconds * 60 + 0.5), current)
  return suspend()
end
local function raise(event, payload)
  local listeners, waiters = event.listeners, event.waiters
  for i = 1, #listeners do enqueue(listeners[i], payload) end
  for i = 1, #waiters do
    local task = waiters[i]
    waiters[i], task.event = nil, nil
    enqueue(task, payload)
  end
end
local function time_out(task)
  local waiters = task.event.waiters
  for i = 1, #waiters do
    if waiters[i] == task then
      table.remove(waiters, i)
      break
    end
  end
  task.event = nil
  enqueue(task, nil)
end
local function run_ready()
  local i = 0
  while i < ready_count do
    i = i + 1
    local job, payload = ready[i], payloads[i]
    ready[i] = false
    if type(job) == "function" then job(payload) else step(job, payload) end
  end
  ready_count = 0
end
local function tick()
  now = now + 1
  for _, task in ipairs(sleepers[now] or {}) do enqueue(task, nil) end
  for _, task in ipairs(timeouts[now] or {}) do
    if task.event then time_out(task) end
  end
  sleepers[now], timeouts[now] = nil, nil
  run_ready()
end

local score = { done = 0, late = 0, paid = 0, gossip = 0 }
local errand_done, errand_late = new_event(), new_event()
on(errand_done, function(reward) score.done, score.paid = score.done + 1, score.paid + reward end)
on(errand_late, function() score.late = score.late + 1 end)

local function errand(door, seconds)
  return wait_for(door.delivery, seconds) or 0
end

local function villager(id, door)
  on(door.delivery, function(reward) score.gossip = score.gossip + id % 7 + reward end)
  while true do
    local reward = await(spawn(errand, door, (1 + id % 2) / 4))
    if reward > 0 then raise(errand_done, reward) else raise(errand_late) end
    wait_ticks(1 + id % 3)
  end
end

local main = spawn(function()
  local doors = {}
  for id = 0, VILLAGERS - 1 do
    doors[id + 1] = { name = "door", delivery = new_event() }
    spawn(villager, id, doors[id + 1])
  end
  local seed = 42
  for _ = 1, TICKS do
    for _ = 1, DELIVERIES do
      seed = seed * 16807 % 2147483647
      raise(doors[seed % VILLAGERS + 1].delivery, seed % 9 + 1)
    end
    wait_ticks(1)
  end
  print(string.format("%d %d %d %d", score.done, score.late, score.paid, score.gossip))
end)
run_ready()
while not main.ended do tick() end
