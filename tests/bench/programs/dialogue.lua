-- Walks a graph of 500 dialogue nodes, whose choices have conditions and effects on the story's flags.
local NODES = 500
local SPEAKERS = { "Mara", "the ferryman", "Old Tom", "a guard" }

Seed = 42
Gold = 20
local flags, graph = {}, {}

local function roll(sides)
  Seed = Seed * 16807 % 2147483647
  return Seed % sides
end

local function make_choice(number)
  local choice = { text = "Ask about topic " .. roll(90), target = "node_" .. roll(NODES) }
  local flag = "flag_" .. roll(60)
  local price = roll(9) + 1
  if number == 1 then
    choice.allowed = function() return not flags[flag] end
    choice.effect = function() flags[flag] = true end
  elseif number == 2 then
    choice.allowed = function() return flags[flag] end
    choice.effect = function() flags[flag] = nil; Gold = Gold + price end
  elseif number == 3 then
    choice.allowed = function() return Gold >= price end
    choice.effect = function() Gold = Gold - price end
  end
  return choice
end

for i = 0, NODES - 1 do
  local choices = {}
  for number = 0, 3 do choices[number + 1] = make_choice(number) end
  graph["node_" .. i] = { speaker = SPEAKERS[roll(4) + 1], text = "This is line " .. i .. ".", choices = choices, visits = 0 }
end

local function talk(first, turns)
  local node, shown = graph[first], 0
  for _ = 1, turns do
    node.visits = node.visits + 1
    local line = node.speaker .. ": " .. node.text .. " You have " .. Gold .. " gold."
    local open, choices = {}, node.choices
    for i = 1, #choices do
      local choice = choices[i]
      if choice.allowed == nil or choice.allowed() then open[#open + 1] = choice end
    end
    local chosen = open[roll(#open) + 1]
    if chosen.effect then chosen.effect() end
    shown = shown + #line + #chosen.text
    node = graph[chosen.target]
  end
  return shown
end

local total = 0
for _ = 1, 20000 do total = total + talk("node_" .. roll(NODES), 20) end
for name, node in pairs(graph) do total = total + node.visits * #name end
print(string.format("%d", total + Gold))
