-- 500 widgets slide, pulse and fade for 2,400 frames, by tweens and easing curves that are built from closures.
local floor, min, remove = math.floor, math.min, table.remove
local DT = 1 / 60

local seed = 3
local function roll(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local function lerp(a, b, t) return a + (b - a) * t end

local function linear(t) return t end
local function quadratic(t) return t * t end
local function cubic(t) return t * t * t end
local function back(overshoot)
  return function(t) return t * t * ((overshoot + 1) * t - overshoot) end
end
local function ease_out(curve)
  return function(t) return 1 - curve(1 - t) end
end
local function ease_in_out(curve)
  return function(t) return t < 0.5 and curve(t * 2) / 2 or 1 - curve(2 - t * 2) / 2 end
end
local function keyframes(levels)
  local spans = #levels - 1
  return function(t)
    local span = min(floor(t * spans), spans - 1)
    return lerp(levels[span + 1], levels[span + 2], t * spans - span)
  end
end

local curves = {
  linear, quadratic, ease_out(cubic), ease_in_out(quadratic), ease_out(back(1.7)), keyframes { 0, 1, 0.7, 1, 0.9, 1 },
}

-- An animation is a function that takes the time that has passed, and gives whether it has finished.
local function tween(target, property, goal, duration, curve)
  local from, elapsed = nil, 0
  return function(dt)
    if not from then from = target[property] end
    elapsed = elapsed + dt
    target[property] = lerp(from, goal, curve(min(elapsed / duration, 1)))
    return elapsed >= duration
  end
end

local function delay(duration)
  return function(dt)
    duration = duration - dt
    return duration <= 0
  end
end

local function in_turn(animations)
  local playing = 1
  return function(dt)
    if animations[playing](dt) then playing = playing + 1 end
    return playing > #animations
  end
end

local function at_once(animations)
  return function(dt)
    for i = #animations, 1, -1 do
      if animations[i](dt) then remove(animations, i) end
    end
    return #animations == 0
  end
end

local function flourish(widget)
  local curve = curves[roll(#curves) + 1]
  local duration = 0.3 + roll(10) / 10
  local x = roll(1920)
  local y = roll(1080)
  return in_turn {
    at_once {
      tween(widget, "x", x, duration, curve),
      tween(widget, "y", y, duration, curve),
      tween(widget, "alpha", 1, 0.25, linear),
    },
    tween(widget, "scale", 1.5, 0.2, curve),
    delay(0.1),
    at_once { tween(widget, "scale", 1, 0.3, quadratic), tween(widget, "alpha", 0.2, 0.4, curve) },
  }
end

local widgets = {}
for i = 1, 500 do
  local widget = { x = 0, y = 0, scale = 1, alpha = 0 }
  widget.animation = flourish(widget)
  widgets[i] = widget
end

local total = 0
for frame = 0, 2400 - 1 do
  for i = 1, #widgets do
    local widget = widgets[i]
    if widget.animation(DT) then widget.animation = flourish(widget) end
  end
  local shown = widgets[frame % #widgets + 1]
  -- The odd offset keeps round values clear of the edge, where the last bit of a lerp would count.
  total = (total * 31 + floor(shown.x + shown.y * 3 + shown.scale * 100 + shown.alpha * 255 + 0.123456)) % 1000000007
end
print(string.format("%d", total))
