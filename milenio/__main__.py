from milenio.cli import command

command()
