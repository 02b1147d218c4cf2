# Every key and every tile of version 1.
version: 1
title: "The Hall: é"
script: rooms/hall
tiles: |
  %%%%%%%%
  .,_~#=%x
  %......%
  %......%
  %%%%%%%%
entities:
  - id: 00000000-0000-4000-8000-000000000002
    name: walker
    transform: {x: 1.5, y: 2.5, facing_x: 0, facing_y: -1}
    sprite: {image: rat, layer: -3, visible: false, opacity: 0.5, light: 2}
    movement: {speed: 0.9375, steer_x: 0.5, steer_y: -0.25, has_target: true, target_x: 6.5, target_y: 2.5}
    collider: {width: 0.5, height: 0.25, gait: fly, solid: true, senses: true}
    health: {current: 2, maximum: 5, hurt: 1}
    script:
      name: templates/statue
      arguments: {flag: TRUE, count: 1.5, code: "12", word: plain text}
  - id: 00000000-0000-4000-8000-000000000001
    template: statue
    transform: {x: 6.5, y: 3.5}
    collider: null
    health: {}
    script:
      arguments: {mood: kind, age: null}
  - id: ffffffff-ffff-4fff-bfff-ffffffffffff
    name: slider
    template: statue
    transform: {x: 1.5, y: 3.5}
    movement: {}
    collider: {gait: phase}
