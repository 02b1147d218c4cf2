-- Finds the rooms of random 128 by 128 caves with a breadth-first flood fill.
local max = math.max
local SIZE, WALL, OPEN = 128, -1, 0
local STEPS = { { x = 1, y = 0 }, { x = -1, y = 0 }, { x = 0, y = 1 }, { x = 0, y = -1 } }

local seed = 42

local function make_cave()
  local cave = {}
  for y = 1, SIZE do
    local row = {}
    for x = 1, SIZE do
      seed = seed * 16807 % 2147483647
      row[x] = seed % 100 < 35 and WALL or OPEN
    end
    cave[y] = row
  end
  return cave
end

local function inside(x, y) return x >= 1 and x <= SIZE and y >= 1 and y <= SIZE end

local function fill(cave, start_x, start_y, room)
  local queue, head = { { x = start_x, y = start_y } }, 0
  cave[start_y][start_x] = room
  while head < #queue do
    head = head + 1
    local tile = queue[head]
    for i = 1, #STEPS do
      local step = STEPS[i]
      local x, y = tile.x + step.x, tile.y + step.y
      if inside(x, y) and cave[y][x] == OPEN then
        cave[y][x] = room
        queue[#queue + 1] = { x = x, y = y }
      end
    end
  end
  return head
end

local total = 0
for _ = 1, 70 do
  local cave, rooms, largest = make_cave(), 0, 0
  for y = 1, SIZE do
    for x = 1, SIZE do
      if cave[y][x] == OPEN then
        rooms = rooms + 1
        largest = max(largest, fill(cave, x, y, rooms))
      end
    end
  end
  total = (total * 31 + rooms * 7 + largest) % 1000000007
end
print(string.format("%d", total))
