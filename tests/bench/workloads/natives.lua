-- Times one of these loops, and prints the seconds and its result.
local name, count = ...
local loops = {}
function loops.plain(calls)
  local Add, total = Add, 0
  for i = 0, calls - 1 do total = Add(total, i) end
  return total
end
function loops.method(calls, counter)
  local total = 0
  for i = 0, calls - 1 do total = counter:Add(i) end
  return total
end

local start = CpuSeconds()
local total = loops[name](tonumber(count), MakeCounter())
print(string.format("%.17g %.17g", CpuSeconds() - start, total))
