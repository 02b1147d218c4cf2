"""Runs a binding's frozen program against its package in the build folder, from a copy of the program's folder.

Each function installs the package there, and gives the commands that run the program and that list the public names.
Both begin each line that counts with "> ", as engines print lines of their own.
"""
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness import BUILD, PROJECT, Name, copy, found, joined, lines, run

NAMES = PROJECT / "tests/frozen/names"


class Commands(NamedTuple):
    program: list[Name]
    names: list[Name]


def install_godot() -> Commands:
    run(0, "unzip", "-q", BUILD / "bide-godot.zip")
    copy(NAMES / "names.gd", ".")
    lines("project.godot", "config_version=5")
    # A headless Godot 4.6 crashes as it quits if it has just found an extension.
    lines(".godot/extension_list.cfg", "res://addons/bide/bide.gdextension")
    home = Path("home").resolve()
    engine: list[Name] = ["env", f"XDG_DATA_HOME={home}", f"XDG_CONFIG_HOME={home}", PROJECT / "bindings/godot/engine",
                          "--headless", "--path", "."]
    run(0, *engine, "--import")
    # A script that fails would otherwise leave the engine running.
    engine += ["--quit-after", "10", "--script"]
    return Commands([*engine, "main.gd", "--"], [*engine, "names.gd"])


def install_dotnet() -> Commands:
    lines("nuget.config", f'<configuration><packageSources><clear/><add key="feed" value="{BUILD}/dotnet/feed"/>',
          "</packageSources></configuration>")
    # NuGet would otherwise keep using the first package that it saw with this version.
    settings = {"NUGET_PACKAGES": os.path.abspath("packages"), "DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1"}
    dotnet: list[Name] = ["env", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "dotnet"]
    for name, source in ("game", Path("Program.cs").resolve()), ("names", NAMES / "Names.cs"):
        lines(f"{name}/{name}.csproj", '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType>',
              "<TargetFramework>net8.0</TargetFramework><Nullable>enable</Nullable><ImplicitUsings>enable</ImplicitUsings>",
              f'</PropertyGroup><ItemGroup><Compile Include="{source}"/><PackageReference Include="Bide" Version="*"/>',
              "</ItemGroup></Project>")
        run(0, *dotnet, "build", name, "--disable-build-servers", "--output", f"{name}/built", env=settings)
    return Commands([*dotnet, "game/built/game.dll"], [*dotnet, "names/built/names.dll"])


def install_web() -> Commands:
    lines("package.json", '{"private": true, "type": "module"}')
    run(0, "npm", "install", "--no-audit", "--no-fund", "--ignore-scripts", "--offline", BUILD / "bide-web.tgz")
    copy(NAMES / "names.cjs", ".")
    return Commands(["node", "main.js"], ["node", "names.cjs", PROJECT / "bindings/web/node_modules/typescript"])


INSTALLERS: dict[str, Callable[[], Commands]] = {"godot": install_godot, "dotnet": install_dotnet, "web": install_web}


def printed_by(command: list[Name]) -> str:
    run(0, *command)
    return joined(*found("^> (.*)", "out"))
