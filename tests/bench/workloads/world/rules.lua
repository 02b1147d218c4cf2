-- Prints the seconds that the host takes for one call of one of these.
local min, max = math.min, math.max
local rules = {}
function rules.update(npc, dt)
  if npc.health < 100 then npc.health = min(100, npc.health + 2 * dt) end
  npc.stamina = max(0, min(10, npc.stamina + (npc.walking and -dt or 3 * dt)))
end
function rules.nothing() end
function rules.ignore(npc, dt) end

local name = ...
print(string.format("%.17g", TimeCalls(rules[name], name ~= "nothing")))
