"""All the judging of a recording's signal. docs/rescue.md gives the same rules as tables.

`rules` judges each block, `losses` what lies between the blocks, and `whole` puts the two together, once. What a
checksum or a stated length says of a file is the same for any tape, so that is left to the machines.
"""
