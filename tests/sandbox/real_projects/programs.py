"""Minimal bots in each language, which answer the first request with the value of an expression."""

from functools import partial

from maklum_engine.referee.program import StartLimits
from maklum_sandbox.intake import Source
from tests.sandbox.bot_factory import create_source, query_first_choice


def write_python(header="", pit="5"):
    return f'{header}\nprint("ready")\ninput(), input(), input()\nprint("sow", {pit})\n'


def write_node(header="", pit="5"):
    answer = f'text.includes("choose") && console.log("sow", {pit})'
    return f'{header}\nconsole.log("ready");\nprocess.stdin.on("data", (text) => {answer});\n'


def write_c(header="", pit="5"):
    return f"""#include <stdio.h>
{header}
int main(void) {{
    char line[500];
    puts("ready");
    for (int i = 0; i < 3; i++) if (!fgets(line, sizeof line, stdin)) return 0;
    printf("sow %d\\n", {pit});
}}
"""


def write_rust(header="", pit="5"):
    body = f'println!("ready"); std::io::stdin().lines().nth(2); println!("sow {{}}", {pit});'
    return f"{header}\nfn main() {{ {body} }}\n"


def write_java(header="", pit="5", name="Main", members=""):
    return f"""{header}
public class {name} {{ {members}
    public static void main(String[] arguments) throws Exception {{
        System.out.println("ready");
        var input = new java.util.Scanner(System.in);
        for (int i = 0; i < 3; i++) input.nextLine();
        System.out.println("sow " + {pit});
    }}
}}
"""


def write_go(header="", pit="5"):
    return f"""package main
import ("bufio"; "fmt"; "os")
{header}
func main() {{
    fmt.Println("ready")
    input := bufio.NewScanner(os.Stdin)
    input.Scan(); input.Scan(); input.Scan()
    fmt.Println("sow", {pit})
}}
"""


def write_cargo_manifest(name="tiger", extra=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{extra}\n'


def query_bot(bot_factory, files):
    """Return the pit and None, or None and the failure reason. `files` is a dict or a Source."""
    build, directory, language = bot_factory.build_source(files if isinstance(files, Source) else create_source(files))
    if build.failure:
        print(build.log)
        return None, build.failure
    player_factory = bot_factory.sandbox.get_player_factory(directory, language)
    result = query_first_choice(partial(player_factory, start_limits=StartLimits(wall_ms=3000)))
    print(result.log)
    return result.pit, result.diagnosis and result.diagnosis.reason
