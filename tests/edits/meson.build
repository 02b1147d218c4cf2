bide_edits = executable(
  'bide-edits',
  files(
    'damage.cpp',
    'game.cpp',
    'journeys.cpp',
    'main.cpp',
    'meanings.cpp',
    'story.cpp',
    'trial.cpp',
  ) + request_source,
  dependencies: tooling_dep,
  override_options: ['optimization=0'],
)
