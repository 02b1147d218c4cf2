-- A behaviour tree of sequences, selectors and leaves, ticked for 200 guards over 3,000 frames.
local sqrt, min, max, abs = math.sqrt, math.min, math.max, math.abs
local SUCCESS, FAILURE, RUNNING = "success", "failure", "running"

local function sequence(children) return { kind = "sequence", children = children } end
local function selector(children) return { kind = "selector", children = children } end
local function invert(child) return { kind = "invert", child = child } end
local function condition(test) return { kind = "condition", test = test } end
local function action(act) return { kind = "action", act = act } end

local function tick(node, guard)
  local kind = node.kind
  if kind == "condition" then return node.test(guard) and SUCCESS or FAILURE end
  if kind == "action" then return node.act(guard) end
  if kind == "invert" then return tick(node.child, guard) == SUCCESS and FAILURE or SUCCESS end
  local go_on = kind == "sequence" and SUCCESS or FAILURE
  local children = node.children
  for i = 1, #children do
    local status = tick(children[i], guard)
    if status ~= go_on then return status end
  end
  return go_on
end

local player = { x = 0, y = 0, hits = 0 }

local function near(range)
  return condition(function(guard)
    local dx, dy = player.x - guard.x, player.y - guard.y
    return sqrt(dx * dx + dy * dy) < range
  end)
end
local function walk(guard, x, y)
  guard.x = guard.x + min(max(x - guard.x, -guard.speed), guard.speed)
  guard.y = guard.y + min(max(y - guard.y, -guard.speed), guard.speed)
  return guard.x == x and guard.y == y and SUCCESS or RUNNING
end
local function rest(guard)
  guard.stamina = min(guard.stamina + 7, 100)
  guard.resting = guard.stamina < 100
  return RUNNING
end
local function attack(guard)
  player.hits = player.hits + 1
  guard.stamina = guard.stamina - 9
  return SUCCESS
end
local function next_post(guard)
  guard.post = guard.post % #guard.route + 1
  guard.stamina = guard.stamina - 15
  return SUCCESS
end

local tree = selector {
  sequence { condition(function(guard) return guard.resting or guard.stamina < 20 end), action(rest) },
  sequence { near(6), action(attack) },
  sequence { near(40), invert(near(6)), action(function(guard) return walk(guard, player.x, player.y) end) },
  sequence {
    action(function(guard)
      local post = guard.route[guard.post]
      return walk(guard, post.x, post.y)
    end),
    action(next_post),
  },
}

local guards = {}
for id = 0, 199 do
  local route = {}
  for stop = 1, 4 do route[stop] = { x = id * 37 * stop % 200, y = (id * 11 + stop * 53) % 200 } end
  guards[id + 1] = { x = id, y = 200 - id, speed = 1 + id % 3, stamina = 100, resting = false, route = route, post = 1 }
end

local running = 0
for frame = 0, 3000 - 1 do
  player.x = abs(frame % 400 - 200)
  player.y = abs(frame * 2 % 380 - 190)
  for i = 1, #guards do
    if tick(tree, guards[i]) == RUNNING then running = running + 1 end
  end
end
local total = running + player.hits
for _, guard in ipairs(guards) do total = (total * 31 + guard.x + guard.y * 7 + guard.stamina) % 1000000007 end
print(string.format("%d", total))
