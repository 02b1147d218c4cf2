-- The twin of churn.bide, with the frame loop of collector.cpp. The collector runs only in the host's slice.
-- Prints the worst frame's collector seconds and the peak heap over the live size.
local slice, cycles_wanted = tonumber((...)), tonumber((select(2, ...)))
local MAPS, PROCESSES, PERIOD = 1000000, 100000, 100
local resume, yield, now = coroutine.resume, coroutine.yield, CpuSeconds

collectgarbage("stop")
-- The default step is too coarse to fill a short slice evenly.
collectgarbage("incremental", 200, 100, 8)

local world = {}
for id = 1, MAPS do world[id] = { id = id, hp = 100, x = 0, y = 0 } end

local function npc(id)
  local seed = id * 7919 + 1
  yield()
  while true do
    for i = 0, 9 do
      seed = seed * 16807 % 2147483647
      world[seed % MAPS + 1] = { id = id, hp = 100, x = i, y = seed }
    end
    yield()
  end
end
local wheel = {}
for turn = 1, PERIOD do wheel[turn] = {} end
for id = 0, PROCESSES - 1 do
  local thread = coroutine.create(npc)
  assert(resume(thread, id))
  table.insert(wheel[id % PERIOD + 1], thread)
end

collectgarbage("collect")
local live = collectgarbage("count")
local frame, cycles, worst, peak = 0, 0, 0, live
while cycles < cycles_wanted and peak < 2 * live do
  for _, thread in ipairs(wheel[frame % PERIOD + 1]) do assert(resume(thread)) end
  frame = frame + 1
  peak = math.max(peak, collectgarbage("count"))
  local start = now()
  while now() - start < slice do
    if collectgarbage("step", 0) then
      cycles = cycles + 1
      break
    end
  end
  worst = math.max(worst, now() - start)
end
print(string.format("%.17g %.17g", worst, peak / live))
