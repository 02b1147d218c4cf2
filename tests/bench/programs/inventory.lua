-- Fifty traders loot, stack, craft, weigh and sell items, with the definitions in a constant table.
local min, remove = math.min, table.remove
local ITEMS = {
  herb = { weight = 1, price = 3, stack = 20 },
  water = { weight = 2, price = 1, stack = 10 },
  ore = { weight = 6, price = 8, stack = 5 },
  wood = { weight = 4, price = 2, stack = 8 },
  hide = { weight = 3, price = 5, stack = 6 },
  potion = { weight = 2, price = 25, stack = 5 },
  sword = { weight = 9, price = 90, stack = 1 },
  shield = { weight = 12, price = 60, stack = 1 },
}
local LOOT = { "herb", "herb", "water", "ore", "wood", "hide" }
local RECIPES = {
  { makes = "potion", needs = { herb = 3, water = 1 } },
  { makes = "sword", needs = { ore = 4, wood = 1 } },
  { makes = "shield", needs = { wood = 3, hide = 2, ore = 1 } },
}

local seed = 42
local function roll(sides)
  seed = seed * 16807 % 2147483647
  return seed % sides
end

local function count_of(bag, name)
  local count, slots = 0, bag.slots
  for i = 1, #slots do
    local slot = slots[i]
    if slot.name == name then count = count + slot.count end
  end
  return count
end
local function give(bag, name, count)
  local limit, slots = ITEMS[name].stack, bag.slots
  for i = 1, #slots do
    local slot = slots[i]
    if slot.name == name and slot.count ~= limit then
      local moved = min(count, limit - slot.count)
      slot.count = slot.count + moved
      count = count - moved
      if count == 0 then return end
    end
  end
  slots[#slots + 1] = { name = name, count = count }
end
local function spend(bag, name, count)
  local i = #bag.slots
  while count > 0 do
    local slot = bag.slots[i]
    if slot.name == name then
      local moved = min(count, slot.count)
      slot.count = slot.count - moved
      count = count - moved
      if slot.count == 0 then remove(bag.slots, i) end
    end
    i = i - 1
  end
end
local function craft(bag, recipe)
  for name, count in pairs(recipe.needs) do
    if count_of(bag, name) < count then return false end
  end
  for name, count in pairs(recipe.needs) do spend(bag, name, count) end
  give(bag, recipe.makes, 1)
  return true
end
local function weight_of(bag)
  local weight, slots = 0, bag.slots
  for i = 1, #slots do
    local slot = slots[i]
    weight = weight + ITEMS[slot.name].weight * slot.count
  end
  return weight
end
local function sell(bag)
  local slot = remove(bag.slots, roll(#bag.slots) + 1)
  bag.gold = bag.gold + ITEMS[slot.name].price * slot.count
  bag.sold[slot.name] = (bag.sold[slot.name] or 0) + slot.count
end

local bags = {}
for i = 1, 50 do bags[i] = { slots = {}, gold = 0, sold = {} } end
local crafted = 0
for _ = 1, 4000 do
  for i = 1, #bags do
    local bag = bags[i]
    local name = LOOT[roll(#LOOT) + 1]
    give(bag, name, roll(4) + 1)
    if craft(bag, RECIPES[roll(#RECIPES) + 1]) then crafted = crafted + 1 end
    while weight_of(bag) > 150 do sell(bag) end
  end
end
local total = crafted
for _, bag in ipairs(bags) do total = (total * 31 + bag.gold + (bag.sold.sword or 0)) % 1000000007 end
print(string.format("%d", total))
