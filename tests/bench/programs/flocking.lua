-- Tables as vectors, with plain functions, which are faster than metamethods.
local sqrt, floor = math.sqrt, math.floor
local seed = 42.0
local function rnd()
  seed = seed * 16807 % 2147483647
  return seed / 2147483647
end
local function add(a, b) return { x = a.x + b.x, y = a.y + b.y } end
local function sub(a, b) return { x = a.x - b.x, y = a.y - b.y } end
local function mul(a, k) return { x = a.x * k, y = a.y * k } end
local function div(a, k) return { x = a.x / k, y = a.y / k } end
local function length(a) return sqrt(a.x * a.x + a.y * a.y) end
local function steer(boid, flock)
  local centre, heading, away = { x = 0.0, y = 0.0 }, { x = 0.0, y = 0.0 }, { x = 0.0, y = 0.0 }
  local near = 0
  for i = 1, #flock do
    local other = flock[i]
    local offset = sub(other.position, boid.position)
    local gap = length(offset)
    if gap > 0 and gap < 40 then
      centre = add(centre, offset)
      heading = add(heading, other.velocity)
      away = sub(away, div(offset, gap * gap))
      near = near + 1
    end
  end
  local velocity = sub(boid.velocity, mul(boid.position, 0.001))
  if near > 0 then
    velocity = add(velocity, add(add(mul(div(centre, near), 0.01), mul(div(heading, near), 0.1)), mul(away, 2)))
  end
  boid.velocity = mul(div(velocity, length(velocity)), 2)
end
local function run(n, steps)
  local flock = {}
  for i = 1, n do
    local position = { x = rnd() * 200, y = rnd() * 200 }
    flock[i] = { position = position, velocity = { x = rnd() - 0.5, y = rnd() - 0.5 } }
  end
  for _ = 1, steps do
    for i = 1, n do steer(flock[i], flock) end
    for i = 1, n do flock[i].position = add(flock[i].position, flock[i].velocity) end
  end
  local sum = 0.0
  for i = 1, n do
    local at = flock[i].position
    sum = sum + (at.x * at.x + at.y * at.y)
  end
  return floor(sum)
end
print(string.format("%d", run(100, 300)))
