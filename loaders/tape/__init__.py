"""Tape containers. They all meet at blocks (`block`) and pulses (`signal`), and `decoder` finds bytes in those."""
