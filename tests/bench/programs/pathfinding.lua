-- Finds routes over a 64 by 64 map of roads, woods, swamps and walls with A* and a binary heap.
local floor, abs = math.floor, math.abs
local SIZE, WALL = 64, 0
local TERRAIN_COSTS = { 1, 1, 1, 1, 2, 2, 3, 5, WALL, WALL }
local DIRECTIONS = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }

local seed = 7
local function roll(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local Heap = {}
Heap.__index = Heap

function Heap.new() return setmetatable({ entries = {} }, Heap) end

function Heap:add(tile, priority)
  local entries = self.entries
  local i = #entries + 1
  while i > 1 do
    local parent = floor(i / 2)
    if entries[parent].priority <= priority then break end
    entries[i] = entries[parent]
    i = parent
  end
  entries[i] = { tile = tile, priority = priority }
end

function Heap:take_least()
  local entries = self.entries
  local count = #entries - 1
  local least, last = entries[1], entries[count + 1]
  entries[count + 1] = nil
  if count == 0 then return least.tile end
  local i = 1
  while 2 * i <= count do
    local child = 2 * i
    if child < count and entries[child + 1].priority < entries[child].priority then child = child + 1 end
    if last.priority <= entries[child].priority then break end
    entries[i] = entries[child]
    i = child
  end
  entries[i] = last
  return least.tile
end

local grid = {}
for y = 1, SIZE do
  local row = {}
  for x = 1, SIZE do row[x] = { x = x, y = y, cost = TERRAIN_COSTS[roll(#TERRAIN_COSTS) + 1] } end
  grid[y] = row
end

local function neighbours(tile)
  local found = {}
  for i = 1, #DIRECTIONS do
    local direction = DIRECTIONS[i]
    local x, y = tile.x + direction[1], tile.y + direction[2]
    if x >= 1 and x <= SIZE and y >= 1 and y <= SIZE and grid[y][x].cost ~= WALL then found[#found + 1] = grid[y][x] end
  end
  return found
end

local function estimate(from, to) return abs(from.x - to.x) + abs(from.y - to.y) end

-- The route runs backwards, so that a walker can pop its next tile.
local function find_route(from, goal)
  local open, spent, came_from, closed = Heap.new(), { [from] = 0 }, {}, {}
  open:add(from, 0)
  while #open.entries > 0 do
    local tile = open:take_least()
    if tile == goal then
      local route = {}
      while tile ~= from do
        route[#route + 1] = tile
        tile = came_from[tile]
      end
      return route
    end
    if not closed[tile] then
      closed[tile] = true
      local around = neighbours(tile)
      for i = 1, #around do
        local neighbour = around[i]
        local cost, known = spent[tile] + neighbour.cost, spent[neighbour]
        if not known or cost < known then
          spent[neighbour] = cost
          came_from[neighbour] = tile
          open:add(neighbour, cost + estimate(neighbour, goal))
        end
      end
    end
  end
  return nil
end

local function random_open_tile()
  while true do
    local y = roll(SIZE) + 1
    local tile = grid[y][roll(SIZE) + 1]
    if tile.cost ~= WALL then return tile end
  end
end

local total = 0
for _ = 1, 400 do
  local from = random_open_tile()
  local route = find_route(from, random_open_tile())
  if route then
    for _, tile in ipairs(route) do total = (total * 31 + tile.x - 1 + (tile.y - 1) * SIZE + tile.cost) % 1000000007 end
  end
end
print(string.format("%d", total))
