-- Generates 96 by 96 islands: heights from layered noise, forests from a cellular automaton, and then a biome for each tile.
local floor, min, max = math.floor, math.min, math.max
local SIZE, LATTICE = 96, 32
local BIOMES = { "sea", "beach", "grass", "forest", "rock", "snow" }

local seed = 99
local function chance()
  seed = seed * 16807 % 2147483647
  return seed / 2147483647
end

local function make_grid(size, value_at)
  local grid = {}
  for y = 1, size do
    local row = {}
    for x = 1, size do row[x] = value_at(x, y) end
    grid[y] = row
  end
  return grid
end

local function lerp(a, b, t) return a + (b - a) * t end
local function smooth(t) return t * t * (3 - 2 * t) end

local function noise(lattice, x, y)
  local left, top = floor(x), floor(y)
  local across = smooth(x - left)
  local above, below = lattice[top % LATTICE + 1], lattice[(top + 1) % LATTICE + 1]
  local west, east = left % LATTICE + 1, (left + 1) % LATTICE + 1
  return lerp(lerp(above[west], above[east], across), lerp(below[west], below[east], across), smooth(y - top))
end

local function height_at(lattice, x, y)
  local height, amplitude, frequency = 0, 0.55, 1 / 20
  for _ = 1, 4 do
    height = height + noise(lattice, x * frequency, y * frequency) * amplitude
    amplitude, frequency = amplitude / 2, frequency * 2
  end
  local dx, dy = x / SIZE - 0.5, y / SIZE - 0.5
  return height - (dx * dx + dy * dy)
end

local function trees_around(trees, x, y)
  local count = 0
  for row = max(y - 1, 1), min(y + 1, SIZE) do
    for column = max(x - 1, 1), min(x + 1, SIZE) do
      if trees[row][column] then count = count + 1 end
    end
  end
  return count
end

local function grow(trees)
  return make_grid(SIZE, function(x, y) return trees_around(trees, x, y) >= 5 end)
end

local function biome(height, wooded)
  if height < 0.3 then return "sea" end
  if height < 0.35 then return "beach" end
  if height < 0.6 then return wooded and "forest" or "grass" end
  return height < 0.72 and "rock" or "snow"
end

local function make_island()
  local lattice = make_grid(LATTICE, chance)
  local heights = make_grid(SIZE, function(x, y) return height_at(lattice, x - 1, y - 1) end)
  local trees = make_grid(SIZE, function() return chance() < 0.48 end)
  for _ = 1, 4 do trees = grow(trees) end
  return make_grid(SIZE, function(x, y) return biome(heights[y][x], trees[y][x]) end)
end

local total = 0
for _ = 1, 32 do
  local areas = {}
  for _, row in ipairs(make_island()) do
    for x = 1, #row do
      local tile = row[x]
      areas[tile] = (areas[tile] or 0) + 1
    end
  end
  for _, name in ipairs(BIOMES) do total = (total * 31 + (areas[name] or 0)) % 1000000007 end
end
print(string.format("%d", total))
