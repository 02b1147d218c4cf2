-- Twelve fountains throw sparks that fall, bounce and fade, for 1,500 frames. They are tables with methods and plain numbers.
local floor, abs, max = math.floor, math.abs, math.max
local DT, GRAVITY, DRAG = 1 / 60, -30, 0.995

local seed = 11
local function between(low, high)
  seed = seed * 16807 % 2147483647
  return low + (high - low) * (seed / 2147483647)
end

local Spark = {}
Spark.__index = Spark

function Spark.new(x, y, vx, vy, lifetime)
  return setmetatable({ x = x, y = y, vx = vx, vy = vy, lifetime = lifetime, age = 0, alpha = 1, bounces = 0 }, Spark)
end

function Spark:update(dt, force_x, force_y)
  self.vx, self.vy = (self.vx + force_x * dt) * DRAG, (self.vy + force_y * dt) * DRAG
  self.x, self.y = self.x + self.vx * dt, self.y + self.vy * dt
  if self.y < 0 then self:bounce() end
  self.age = self.age + dt
  self.alpha = max(0, 1 - self.age / self.lifetime)
end

function Spark:bounce()
  self.y = -self.y
  self.vx, self.vy = self.vx * 0.8, self.vy * -0.5
  self.bounces = self.bounces + 1
end

function Spark:is_spent() return self.age >= self.lifetime or self.bounces > 3 end

local Fountain = {}
Fountain.__index = Fountain

function Fountain.new(x, y, rate) return setmetatable({ x = x, y = y, rate = rate, owed = 0, sparks = {} }, Fountain) end

function Fountain:emit()
  local sideways = between(-6, 6)
  local upwards = between(8, 20)
  self.sparks[#self.sparks + 1] = Spark.new(self.x, self.y, sideways, upwards, between(1, 3))
end

function Fountain:update(dt, force_x, force_y)
  self.owed = self.owed + self.rate * dt
  while self.owed >= 1 do
    self.owed = self.owed - 1
    self:emit()
  end
  local sparks = self.sparks
  for i = #sparks, 1, -1 do
    local spark = sparks[i]
    spark:update(dt, force_x, force_y)
    if spark:is_spent() then
      sparks[i] = sparks[#sparks]
      sparks[#sparks] = nil
    end
  end
end

local fountains = {}
for i = 0, 11 do fountains[i + 1] = Fountain.new(i * 10, 1 + i % 3, 70 + i * 10) end

local total = 0
for frame = 0, 1500 - 1 do
  local wind = abs(frame % 240 - 120) / 20 - 3
  for i = 1, #fountains do
    local fountain = fountains[i]
    fountain:update(DT, wind, GRAVITY)
    total = (total * 31 + #fountain.sparks) % 1000000007
  end
end
for _, fountain in ipairs(fountains) do
  for _, spark in ipairs(fountain.sparks) do
    total = (total * 31 + floor(spark.x + spark.y * 7 + spark.alpha * 255)) % 1000000007
  end
end
print(string.format("%d", total))
