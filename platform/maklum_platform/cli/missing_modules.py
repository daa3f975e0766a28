"""Explains the imports that fail when the command was installed from a site, without the server's dependencies."""

from maklum_engine.house.roster import HOUSE_BOTS


def describe_missing_module(error: ModuleNotFoundError) -> str:
    """Raises `error` again if its module belongs in every installation."""
    match (error.name or "").partition(".")[0]:
        case "django" | "maklum_arena":
            return "This command needs the server's packages. Run `pip install .` in a clone of the project."
        case "numba":
            compiled_names = [f"house:{name}" for name, bot in HOUSE_BOTS.items() if bot.needs_compiler]
            return (
                f"{' and '.join(compiled_names)} need numba, which is not installed: it has no wheel for an Intel Mac "
                "or for Windows on Arm. Choose another house bot, or challenge these on the site."
            )
        case "rustworkx":
            return "Swiss pairing needs rustworkx, which is not installed: it has no wheel for Windows on Arm."
    raise error
