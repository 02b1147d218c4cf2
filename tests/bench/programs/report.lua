-- After each of 500 matches, sorts 400 players with a callback and builds a score table.
-- The pieces are gathered for table.concat, as a Lua programmer knows that appending to a long string is quadratic.
local floor, upper = math.floor, string.upper
local CLANS = { "Ash", "Birch", "Cedar", "Dogwood", "Elm" }

local seed, players = 42, {}
for id = 0, 399 do players[id + 1] = { name = "player_" .. id, clan = CLANS[id % 5 + 1], score = 0 } end

local function play_match()
  for i = 1, #players do
    local player = players[i]
    seed = seed * 16807 % 2147483647
    player.score = floor(player.score / 2) + seed % 1000
  end
end

local function ahead(a, b)
  if a.score ~= b.score then return a.score > b.score end
  return a.name < b.name
end

local function padded(text, width)
  while #text < width do text = text .. "." end
  return text
end

local function score_table(match)
  local pieces = { "Match " .. match .. "\n" }
  for place = 1, #players do
    local player = players[place]
    pieces[#pieces + 1] = place .. ". " .. padded(player.name, 14) .. " [" .. upper(player.clan) .. "] " .. player.score
    if place <= 3 then pieces[#pieces + 1] = " *" end
    pieces[#pieces + 1] = "\n"
  end
  return table.concat(pieces)
end

local total = 0
for match = 1, 500 do
  play_match()
  table.sort(players, ahead)
  local text = score_table(match)
  total = (total * 31 + #text + text:find("player_7.", 1, true) - 1) % 1000000007
end
print(string.format("%d", total))
