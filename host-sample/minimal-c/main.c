// A complete host in C. It plays a cutscene, saves in the middle of a move, loads into a new world and finishes there.
#include <bide/bide.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A game would set `directory` in its options. This script is inside, so the program runs anywhere.
static const char cutscene[] =
    "guard = CreateSprite(\"Guard\");\n"
    "guard.Say(\"Who goes there?\");\n"
    "Move(guard, 60);\n"
    "guard.Say(\"Nobody. I walked to {guard.x} for nothing.\");\n";

enum { MOST_SPRITES = 8 };

typedef struct {
    char name[32];
    int32_t x;
    int32_t target;
} Sprite;

typedef struct {
    bide_vm* vm;
    bide_handle sprite_class;
    Sprite sprites[MOST_SPRITES];
    size_t count;
} World;

// Bide saves the scripts. The game saves its sprites, each with the pointer by which the scripts know it.
typedef struct {
    uint64_t pointer;
    Sprite sprite;
} SavedSprite;

static void on_error(bide_vm* vm, void* user, const bide_error* error) {
    (void)vm, (void)user;
    (void)fputs(error->text, stderr);
    exit(EXIT_FAILURE);
}

static void must(World* world, bide_status status) {
    if (status != BIDE_OK) on_error(world->vm, world, bide_last_error(world->vm));
}

static void load_script(bide_vm* vm, void* user, bide_handle request, const char* name) {
    (void)user;
    if (strcmp(name, "cutscene") == 0) bide_answer(vm, request, cutscene, BIDE_TERMINATED, NULL);
}

static void create_sprite(bide_vm* vm, void* user) {
    World* world = user;
    if (world->count == MOST_SPRITES) {
        bide_fail(vm, NULL, "there is no room for another sprite", BIDE_TERMINATED);
        return;
    }
    Sprite* sprite = &world->sprites[world->count++];
    (void)snprintf(sprite->name, sizeof sprite->name, "%s", bide_argument_string(vm, 0, NULL));
    bide_give_object(vm, world->sprite_class, BIDE_POINTER(sprite));
}

static void say(bide_vm* vm, void* user) {
    (void)user;
    const Sprite* sprite = bide_argument_address(vm, 0);
    printf("%s: %s\n", sprite->name, bide_argument_string(vm, 1, NULL));
}

static void move(bide_vm* vm, void* user) {
    const World* world = user;
    Sprite* sprite = bide_argument_address(vm, 0);
    sprite->target = (int32_t)bide_argument_integer(vm, 1);
    // The script waits in this call until `update` raises the event.
    if (sprite->x != sprite->target) bide_lock_on(vm, world->sprite_class, BIDE_POINTER(sprite), "Arrived");
}

static void stop_moving(bide_vm* vm, void* user) {
    (void)user;
    Sprite* sprite = bide_argument_address(vm, 0);
    sprite->target = sprite->x;
}

static void open_world(World* world) {
    const bide_options options = {.size = sizeof options, .loader = load_script, .on_error = on_error};
    const bide_class_definition sprite = {.size = sizeof sprite, .name = "Sprite", .object_size = sizeof(Sprite)};
    const bide_property_definition x = {.size = sizeof x,
                                        .flags = BIDE_FIELD | BIDE_READ_ONLY,
                                        .name = "x",
                                        .type = "Int32",
                                        .offset = offsetof(Sprite, x)};
    const bide_native_definition saying = {
        .size = sizeof saying, .name = "Say", .parameters = "line: String", .function = say};
    const bide_native_definition creating = {.size = sizeof creating,
                                             .name = "CreateSprite",
                                             .parameters = "name: String",
                                             .result = "Sprite",
                                             .function = create_sprite,
                                             .user = world};
    const bide_native_definition moving = {.size = sizeof moving,
                                           .name = "Move",
                                           .parameters = "sprite: Sprite, x: Int32",
                                           .function = move,
                                           .on_cancel = stop_moving,
                                           .user = world};

    memset(world, 0, sizeof *world);
    must(world, bide_vm_new(&options, &world->vm));
    must(world, bide_define_class(world->vm, &sprite, &world->sprite_class));
    must(world, bide_define_property(world->vm, world->sprite_class, &x));
    must(world, bide_define_method(world->vm, world->sprite_class, &saying));
    must(world, bide_define_function(world->vm, &creating));
    must(world, bide_define_function(world->vm, &moving));
}

static void update(World* world) {
    for (Sprite* sprite = world->sprites; sprite < world->sprites + world->count; ++sprite) {
        if (sprite->x == sprite->target) continue;
        sprite->x += sprite->x < sprite->target ? 1 : -1;
        if (sprite->x == sprite->target)
            must(world, bide_raise_on(world->vm, world->sprite_class, BIDE_POINTER(sprite), "Arrived", BIDE_NIL));
    }
    must(world, bide_tick(world->vm, 1.0 / 60));
}

// Gives a handle to the bytes, which a game would pass to bide_write_file.
static bide_handle save(World* world) {
    SavedSprite saved[MOST_SPRITES] = {0};
    for (size_t index = 0; index < world->count; ++index) {
        saved[index].pointer = BIDE_POINTER(&world->sprites[index]);
        saved[index].sprite = world->sprites[index];
    }
    const bide_save_options options = {.size = sizeof options,
                                       .label = "At the gate",
                                       .host_data = saved,
                                       .host_data_size = world->count * sizeof *saved};
    bide_handle bytes = 0;
    must(world, bide_save(world->vm, &options, &bytes));
    return bytes;
}

// The matches tell Bide which new sprite takes the place of each old pointer.
static void load(World* world, const void* data, size_t size) {
    bide_handle opened = 0;
    must(world, bide_save_open(world->vm, data, size, 0, &opened));
    must(world, bide_save_host_data(world->vm, opened, &data, &size));

    bide_match matches[MOST_SPRITES];
    for (; world->count < MOST_SPRITES && world->count < size / sizeof(SavedSprite); ++world->count) {
        SavedSprite saved;
        memcpy(&saved, (const char*)data + (world->count * sizeof saved), sizeof saved);
        saved.sprite.name[sizeof saved.sprite.name - 1] = '\0';
        Sprite* sprite = &world->sprites[world->count];
        *sprite = saved.sprite;
        matches[world->count] = (bide_match){saved.pointer, world->sprite_class, BIDE_POINTER(sprite)};
    }
    const bide_load_options options = {.size = sizeof options, .matches = matches, .match_count = world->count};
    must(world, bide_load(world->vm, opened, &options, NULL));

    bide_handle header = 0;
    const char* label = NULL;
    must(world, bide_save_header(world->vm, opened, &header));
    must(world, bide_report_text(world->vm, header, "label", &label, NULL));
    printf("Loaded \"%s\" into a new world.\n", label);
    bide_release(world->vm, header);
    bide_release(world->vm, opened);
}

static int is_playing(World* world) {
    bide_value processes = 0;
    size_t count = 0;
    must(world, bide_processes(world->vm, &processes));
    must(world, bide_size(world->vm, processes, &count));
    bide_release(world->vm, processes);
    return count > 0;
}

int main(void) {
    World first;
    open_world(&first);
    must(&first, bide_start(first.vm, "cutscene", BIDE_NIL, BIDE_NIL, NULL));
    for (int frame = 0; frame < 25; ++frame) update(&first);
    const void* data = NULL;
    size_t size = 0;
    must(&first, bide_read_bytes(first.vm, save(&first), &data, &size));
    printf("Saved in the middle of a move, at x = %d.\n", (int)first.sprites[0].x);

    World second;
    open_world(&second);
    load(&second, data, size);
    bide_vm_free(&first.vm);  // This releases every handle of its, and so the bytes.
    while (is_playing(&second)) update(&second);
    uint64_t ticks = 0;
    must(&second, bide_clock(second.vm, BIDE_NIL, &ticks, NULL));
    printf("The cutscene finished after %lu ticks.\n", (unsigned long)ticks);
    bide_vm_free(&second.vm);
    return 0;
}
