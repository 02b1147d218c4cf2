-- 800 balls bounce off each other in an arena for 500 frames, and find their neighbours through a spatial hash.
local floor, abs, sqrt = math.floor, math.abs, math.sqrt
local ARENA, CELL, LARGEST = 600, 24, 7

local seed = 5
local function between(low, high)
  seed = seed * 16807 % 2147483647
  return low + (high - low) * (seed / 2147483647)
end

local function cell_of(coordinate) return floor(coordinate / CELL) end
local function key_of(column, row) return column * 4096 + row end

local function add_to(cells, ball)
  local key = key_of(cell_of(ball.x), cell_of(ball.y))
  local bucket = cells[key]
  if bucket then bucket[#bucket + 1] = ball else cells[key] = { ball } end
end

local function nearby(cells, x, y, reach)
  local found = {}
  for column = cell_of(x - reach), cell_of(x + reach) do
    for row = cell_of(y - reach), cell_of(y + reach) do
      local bucket = cells[key_of(column, row)]
      if bucket then
        for i = 1, #bucket do found[#found + 1] = bucket[i] end
      end
    end
  end
  return found
end

local function move(ball)
  ball.x, ball.y = ball.x + ball.vx, ball.y + ball.vy
  if ball.x < 0 then ball.vx = abs(ball.vx) elseif ball.x > ARENA then ball.vx = -abs(ball.vx) end
  if ball.y < 0 then ball.vy = abs(ball.vy) elseif ball.y > ARENA then ball.vy = -abs(ball.vy) end
end

local function collide(a, b)
  local dx, dy, reach = b.x - a.x, b.y - a.y, a.radius + b.radius
  local squared = dx * dx + dy * dy
  if squared >= reach * reach or squared == 0 then return false end
  local gap = sqrt(squared)
  local nx, ny = dx / gap, dy / gap
  local closing = (a.vx - b.vx) * nx + (a.vy - b.vy) * ny
  if closing <= 0 then return false end
  local impulse = 2 * closing / (a.mass + b.mass)
  a.vx, a.vy = a.vx - impulse * b.mass * nx, a.vy - impulse * b.mass * ny
  b.vx, b.vy = b.vx + impulse * a.mass * nx, b.vy + impulse * a.mass * ny
  return true
end

local balls = {}
for id = 1, 800 do
  local radius = between(3, LARGEST)
  local x = between(0, ARENA)
  local y = between(0, ARENA)
  local vx = between(-2, 2)
  local vy = between(-2, 2)
  balls[id] = { id = id, x = x, y = y, vx = vx, vy = vy, radius = radius, mass = radius * radius }
end

local hits = 0
for _ = 1, 500 do
  local cells = {}
  for i = 1, #balls do
    local ball = balls[i]
    move(ball)
    add_to(cells, ball)
  end
  for i = 1, #balls do
    local ball = balls[i]
    local others = nearby(cells, ball.x, ball.y, ball.radius + LARGEST)
    for j = 1, #others do
      local other = others[j]
      if other.id > ball.id and collide(ball, other) then hits = hits + 1 end
    end
  end
end
local total = hits
for _, ball in ipairs(balls) do total = (total * 31 + floor(ball.x) + floor(ball.y) * 7) % 1000000007 end
print(string.format("%d", total))
