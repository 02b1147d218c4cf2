-- Turn-based battles of five against five, with skills, buffs that wear off, and a turn order that is sorted each round.
local floor, min, max, sort = math.floor, math.min, math.max, table.sort
local CLASSES = {
  { health = 120, attack = 14, armour = 6, speed = 8, skills = { "strike", "strike", "guard", "bash" } },
  { health = 80, attack = 18, armour = 3, speed = 14, skills = { "strike", "venom", "venom", "hasten" } },
  { health = 65, attack = 20, armour = 1, speed = 10, skills = { "fireball", "fireball", "strike", "hasten" } },
  { health = 90, attack = 10, armour = 4, speed = 9, skills = { "heal", "bless", "strike", "strike" } },
}

local seed = 23
local function roll(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local Fighter = {}
Fighter.__index = Fighter

function Fighter.new(id, team, base)
  return setmetatable({ id = id, team = team, base = base, health = base.health, initiative = 0, buffs = {} }, Fighter)
end

function Fighter:add_buff(kind, amount, turns)
  self.buffs[#self.buffs + 1] = { kind = kind, amount = amount, turns = turns }
end

function Fighter:stat(name)
  local value, buffs = self.base[name], self.buffs
  for i = 1, #buffs do
    local buff = buffs[i]
    if buff.kind == name then value = value + buff.amount end
  end
  return value
end

function Fighter:hurt(damage) self.health = max(0, self.health - max(1, damage - self:stat("armour"))) end

-- Gives whether the fighter can act.
function Fighter:begin_turn()
  local stunned, buffs, lasting = false, self.buffs, {}
  for i = 1, #buffs do
    local buff = buffs[i]
    if buff.kind == "poison" then
      self.health = max(0, self.health - buff.amount)
    elseif buff.kind == "stun" then
      stunned = true
    end
    buff.turns = buff.turns - 1
    if buff.turns > 0 then lasting[#lasting + 1] = buff end
  end
  self.buffs = lasting
  return self.health > 0 and not stunned
end

local function weakest(fighters)
  local found = fighters[1]
  for i = 1, #fighters do
    local fighter = fighters[i]
    if fighter.health < found.health then found = fighter end
  end
  return found
end

local function act(actor, allies, enemies)
  local skills = actor.base.skills
  local skill = skills[roll(#skills) + 1]
  if skill == "strike" then
    weakest(enemies):hurt(actor:stat("attack") * (roll(10) == 0 and 2 or 1))
  elseif skill == "fireball" then
    local damage = floor(actor:stat("attack") * 0.6)
    for i = 1, #enemies do enemies[i]:hurt(damage) end
  elseif skill == "bash" then
    local target = enemies[roll(#enemies) + 1]
    target:hurt(actor:stat("attack") - 4)
    target:add_buff("stun", 0, 1)
  elseif skill == "venom" then
    enemies[roll(#enemies) + 1]:add_buff("poison", 5, 4)
  elseif skill == "guard" then
    actor:add_buff("armour", 6, 3)
  elseif skill == "hasten" then
    actor:add_buff("speed", 5, 4)
  elseif skill == "bless" then
    for i = 1, #allies do allies[i]:add_buff("attack", 3, 3) end
  elseif skill == "heal" then
    local patient = weakest(allies)
    patient.health = min(patient.base.health, patient.health + 22)
  end
end

local function standing(fighters, team)
  local found = {}
  for i = 1, #fighters do
    local fighter = fighters[i]
    if fighter.team == team and fighter.health > 0 then found[#found + 1] = fighter end
  end
  return found
end

local function goes_first(a, b)
  if a.initiative ~= b.initiative then return a.initiative > b.initiative end
  return a.id < b.id
end

local function battle()
  local fighters = {}
  for id = 0, 9 do fighters[id + 1] = Fighter.new(id, id % 2, CLASSES[roll(#CLASSES) + 1]) end
  for turn = 1, 99 do
    for i = 1, #fighters do
      local fighter = fighters[i]
      fighter.initiative = fighter:stat("speed") + roll(6)
    end
    sort(fighters, goes_first)
    for i = 1, #fighters do
      local actor = fighters[i]
      if actor.health > 0 and actor:begin_turn() then
        local allies, enemies = standing(fighters, actor.team), standing(fighters, 1 - actor.team)
        if #enemies == 0 then
          local score = turn * 1000 + actor.team * 500
          for _, ally in ipairs(allies) do score = score + ally.health end
          return score
        end
        act(actor, allies, enemies)
      end
    end
  end
  return 0
end

local total = 0
for _ = 1, 2500 do total = (total * 31 + battle()) % 1000000007 end
print(string.format("%d", total))
