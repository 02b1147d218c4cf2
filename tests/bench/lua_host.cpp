// Runs a Lua file with the C functions that the benchmark needs. It is built once for Lua 5.4 and once for LuaJIT.
//   usage: HOST FILE ARGUMENT...
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <lua.hpp>

namespace {

int cpu_seconds(lua_State* lua) {
    timespec now{};
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now) != 0) std::abort();
    lua_pushnumber(lua, static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9);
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

}  // namespace

int main(int count, char** arguments) {
    if (count < 2) return 2;
    lua_State* lua = luaL_newstate();
    luaL_openlibs(lua);
#ifdef LUAJIT_VERSION
    luaJIT_setmode(lua, 0, LUAJIT_MODE_ENGINE | LUAJIT_MODE_OFF);
#endif
    lua_register(lua, "CpuSeconds", cpu_seconds);
    lua_register(lua, "Add", add);
    lua_register(lua, "MakeCounter", make_counter);
    if (luaL_loadfile(lua, arguments[1]) == 0) {
        for (int index = 2; index < count; ++index) lua_pushstring(lua, arguments[index]);
        if (lua_pcall(lua, count - 2, 0, 0) == 0) return 0;
    }
    (void)std::fprintf(stderr, "%s\n", lua_tostring(lua, -1));
    return 1;
}
