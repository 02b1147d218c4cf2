-- A machine of twelve states, each of which picks the next.
local function run(steps)
  local state, total = 0, 0
  for step = 0, steps - 1 do
    if state == 0 then total = total + 1
    elseif state == 1 or state == 2 then total = total + 2
    elseif state == 3 then total = total + 3
    elseif state == 4 then total = total - 1
    elseif state == 5 then total = total + 5
    elseif state == 6 then total = total - 2
    elseif state == 7 then total = total + 7
    elseif state >= 8 and state < 11 then total = total + 8
    else total = total - 3 end
    state = (state * 5 + step) % 12
  end
  return total
end
print(string.format("%d", run(5000000)))
