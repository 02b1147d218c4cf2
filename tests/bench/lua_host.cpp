// Runs a Lua file with the C functions that the benchmark needs. It is built once for Lua 5.4 and once for LuaJIT.
//   usage: HOST FILE ARGUMENT...
#include <cstdio>
#include <lua.hpp>
#include <vector>

#include "tests/bench/world.hpp"

namespace {

using namespace bide::bench;

int give_cpu_seconds(lua_State* lua) {
    lua_pushnumber(lua, cpu_seconds());
    return 1;
}

int add(lua_State* lua) {
    lua_pushnumber(lua, luaL_checknumber(lua, 1) + luaL_checknumber(lua, 2));
    return 1;
}

// Bide checks the class of an object, so this does too, by a quicker way than luaL_checkudata's search by name.
int add_to_counter(lua_State* lua) {
    const double amount = luaL_checknumber(lua, 2);
    auto* total = static_cast<double*>(lua_touserdata(lua, 1));
    if (total == nullptr || lua_getmetatable(lua, 1) == 0 || lua_rawequal(lua, -1, lua_upvalueindex(1)) == 0) {
        return luaL_argerror(lua, 1, "expected a Counter");
    }
    lua_pushnumber(lua, *total += amount);
    return 1;
}

int make_counter(lua_State* lua) {
    *static_cast<double*>(lua_newuserdata(lua, sizeof(double))) = 0;
    lua_newtable(lua);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_pushvalue(lua, -1);
    lua_pushcclosure(lua, add_to_counter, 1);
    lua_setfield(lua, -2, "Add");
    lua_setmetatable(lua, -2);
    return 1;
}

// The first letter tells the properties apart, which is quicker than any binding library.
int read_npc(lua_State* lua) {
    const Npc& npc = **static_cast<Npc**>(lua_touserdata(lua, 1));
    const char letter = luaL_checkstring(lua, 2)[0];
    if (letter == 'w') {
        lua_pushboolean(lua, npc.walking ? 1 : 0);
    } else {
        lua_pushnumber(lua, letter == 'h' ? npc.health : npc.stamina);
    }
    return 1;
}

int write_npc(lua_State* lua) {
    Npc& npc = **static_cast<Npc**>(lua_touserdata(lua, 1));
    (luaL_checkstring(lua, 2)[0] == 'h' ? npc.health : npc.stamina) = luaL_checknumber(lua, 3);
    return 0;
}

// As world_host.cpp does. The function and each NPC wait in the registry.
int time_calls(lua_State* lua) {
    const bool takes_npc = lua_toboolean(lua, 2) != 0;
    lua_settop(lua, 1);
    const int function = luaL_ref(lua, LUA_REGISTRYINDEX);
    lua_newtable(lua);
    lua_pushcfunction(lua, read_npc);
    lua_setfield(lua, 1, "__index");
    lua_pushcfunction(lua, write_npc);
    lua_setfield(lua, 1, "__newindex");
    std::vector<Npc> npcs(npc_count);
    std::vector<int> references;
    for (Npc& npc : npcs) {
        *static_cast<void**>(lua_newuserdata(lua, sizeof(void*))) = &npc;
        lua_pushvalue(lua, 1);
        lua_setmetatable(lua, -2);
        references.push_back(luaL_ref(lua, LUA_REGISTRYINDEX));
    }
    constexpr std::size_t calls = frames_of_calls * calls_in_a_frame;
    const double start = cpu_seconds();
    for (std::size_t call = 0; call < calls; ++call) {
        lua_rawgeti(lua, LUA_REGISTRYINDEX, function);
        if (takes_npc) {
            lua_rawgeti(lua, LUA_REGISTRYINDEX, references[call % npc_count]);
            lua_pushnumber(lua, frame_seconds);
        }
        if (lua_pcall(lua, takes_npc ? 2 : 0, 0, 0) != 0) return lua_error(lua);
    }
    lua_pushnumber(lua, (cpu_seconds() - start) / calls);
    return 1;
}

}  // namespace

int main(int count, char** arguments) {
    if (count < 2) return 2;
    lua_State* lua = luaL_newstate();
    luaL_openlibs(lua);
#ifdef LUAJIT_VERSION
    luaJIT_setmode(lua, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_OFF);
#endif
    lua_register(lua, "CpuSeconds", give_cpu_seconds);
    lua_register(lua, "TimeCalls", time_calls);
    lua_register(lua, "Add", add);
    lua_register(lua, "MakeCounter", make_counter);
    if (luaL_loadfile(lua, arguments[1]) == 0) {
        for (int index = 2; index < count; ++index) lua_pushstring(lua, arguments[index]);
        if (lua_pcall(lua, count - 2, 0, 0) == 0) return 0;
    }
    (void)std::fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    return 1;
}
