"""The lines to type: every keyword, awkward cases, and numbers at random."""

import random

from loaders import Machine
from loaders.machines.cpc import basic as cpc
from loaders.machines.msx import basic as msx

_SHARED = r"""
print "Hello":goto 10
  print  1 , 2
?a$;b%;c!:'Remark: print
if a>=1 and b<=2 or c<>3 then 20 else 30
if a=>1 or b=<2 or c> =3 or d< >4 or e= <5 or f><6 then a=1 else b=2
on x goto 10,20 , 30:a=40
on x gosub 10,20:return 30
go to 10:go sub 20:go  to 30
goto10:gosub20
on error goto 0
on error goto 100:resume 10:resume next
on  error go to 0:on  break stop:on sq(1) gosub 10
if erl=100 then print 5
if erl>100+1 then 5
list 10-20:delete 10-:renum 10,20,30:run 10:restore 10:auto 5,5
run "a",10
if a then b=10:c=20
if a then (5)
if a then print 5 else ?6
if a then ?5
goto &h10,5
data 1,abc,"x:y", print :print 1
data it's:rem a:b
rem print "a
print "open
defint a-z:defstr s,t:a=1
def fna(x)=x*2:print fna(1);fn b
a1=2:ab12c=3:a.b=4:a1.5=6:a$1=2:a 1=2
total=1:format=2:printer=3:print1:to1=1
for i=1to10step2:next
a=1else b
a=1eqv2
a=&hff+&HC000+&h0+&ffff+&x101+&o17+&b101+&h00ff+&17
a=0+9+10+255+256+32767+32768+65535+65536+007+1.0+1.+.0+0.0+00.5+0e5+.
a=1 2+1 .5+1. 5+1 e2+1e 2+1e+ 2+1e- 2+3 +4
a=1e+2+1e2+1e-2+1d2+1!+1#+1%+1.5!+1.5#+1234567!+0!+0#
a=1e:b=1e+:c=2ex
a=1.7%
a=100000+999999+1000000+1.00000+1.000000+.0000001+1234567e1+123456e1
a=1.23456789012345678+99999999999999999+1234565!
a=-1^2\3 mod 4*5/6
mid$(a$,1)=left$(b$,2)+inkey$+chr$(3)
print tab(3);spc(2);tab (4);using"#";1
print#1,a;#2;[1];@a;{;}
call music(1):call  print a1:_turbo on(1):_a
|disc:|era,@a$:|a.b1,2:|Tape
interval on:sprite$(1)=a$:maxfiles=2:on interval=5 gosub 10
a=1'b
a=1:'b
a=1 :else 5
print$=1:len%=2:pi!=3
a=1:::b=2
?chr$(7):?z:?1:?"a"
a 1.5,2:b 1+2:c$ 3:d(4)5:e"x"6:f &h1 2
if a then 10 else if b then 20
if a=1 then print "a":goto 20 else goto 30
"""
_SPECTRUM = """
print "Hello";1: goto 10: go sub 20: gosub 30: GO TO 40
if a<=1 and b>=2 or c<>3 then let total=int (rnd*10)+pi
def fn a(x,y$)=x+len y$: def fn b$()="a": print fn a(1,"b")
print bin 101;bin ;bin 0;bin 1111111111111111
for i=1 to 10 step 2: next i: rem print 1: "a
let a1=2: let b$="a""b": print a1;b$(1 to );inkey$;chr$ 65;val$ "1"
open #4,"s": close #4: save "a" line 10: load ""code 1: load ""screen$
play "a": spectrum
print at 1,2;ink 3;tab 4;#0;'"a"
print 0;65535;65536;1.0;1.;.0;0.5;.25;007;1e3;1E+4;7e4;10e-1;1e-38;1e38;0e5
for i=1to 5:print1:next i
let a = 1 + 2 : print a
"""
_RANDOM_LINES = {Machine.CPC: 150, Machine.MSX: 150, Machine.SPECTRUM: 40}
_NUMBERS_A_LINE = 8


def _number(chance: random.Random) -> str:
    digits = "".join(chance.choices("0123456789", k=chance.choice([1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15])))
    point = chance.randint(0, len(digits))
    return chance.choice(
        [
            digits,
            f"{digits[:point]}.{digits[point:]}",
            f"0.{'0' * chance.randint(0, 10)}{digits}",
            f"{digits[:1]}.{digits[1:]}e{chance.randint(-36, 36)}",
        ]
    )


def lines(machine: Machine) -> list[str]:
    chance = random.Random(1987)
    numbers = [
        "print " + ";".join(_number(chance) for _ in range(_NUMBERS_A_LINE)) for _ in range(_RANDOM_LINES[machine])
    ]
    if machine is Machine.SPECTRUM:
        return [*_SPECTRUM.strip("\n").split("\n"), *numbers]
    tables = (cpc.KEYWORDS, cpc.FUNCTIONS) if machine is Machine.CPC else (msx.KEYWORDS, msx.FUNCTIONS)
    words = [f"{word.lower()} 12,3" for table in tables for word in table.values() if not word.startswith("{")]
    powers = [f"print 1e{power};1.5e{power};1.23456789e{power}" for power in range(-16, 17)]
    return [
        *_SHARED.strip("\n").split("\n"),
        *(word for word in words if not word.startswith("call")),
        *powers,
        *numbers,
    ]
