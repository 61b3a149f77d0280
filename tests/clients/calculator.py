"""Checks examples/svante_ase.py against closed forms and differences of energies."""

# Most of ASE has no annotations.
# mypy: allow-untyped-calls

import ctypes
import itertools
from collections.abc import Callable

import numpy as np
from ase import Atoms
from ase.calculators.calculator import PropertyNotImplementedError
from numpy.typing import ArrayLike
from svante_ase import Coulomb, SvanteError, library

COULOMB = 14.3996454  # eV Å
SVANTE_COULOMB_TUNINGS = 3


def check(name: str, passed: object) -> None:
    print("passed:" if passed else "failed:", name)


def raised(kind: type[Exception], call: Callable[[], object]) -> str:
    try:
        call()
    except kind as error:
        return str(error)
    return ""


def energy_of(atoms: Atoms, shift: ArrayLike = 0, strain: ArrayLike = 0) -> float:
    changed = atoms.copy()
    changed.positions += shift
    changed.set_cell(atoms.cell @ (np.eye(3) + np.array(strain)), scale_atoms=True)
    return float(atoms.calc.get_potential_energy(changed))


def tunings(calculator: Coulomb) -> float:
    value = ctypes.c_double()
    status = library.svante_coulomb_get_figure(
        calculator.solver, SVANTE_COULOMB_TUNINGS, ctypes.byref(value)
    )
    assert status == 0
    return value.value


calculator = Coulomb(accuracy=1e-9, device="cpu")
MADELUNG = {1: 2 * np.log(2), 2: 1.6155426267, 3: 1.7475645946}

for pbc in itertools.product([False, True], repeat=3):
    if any(pbc):
        sites = np.array(list(np.ndindex(*(2 if p else 1 for p in pbc))))
        charges = (-1.0) ** sites.sum(axis=1)
        atoms = Atoms(positions=sites, charges=charges, cell=2 * np.array(pbc), pbc=pbc)
        exact = -COULOMB * MADELUNG[sum(pbc)] * len(atoms) / 2
    else:
        atoms = Atoms(positions=[[0, 0, 0], [0, 3, 4]], charges=[1, -2])
        exact = -COULOMB * 2 / 5
    found = calculator.get_potential_energy(atoms)
    check(f"the energy with pbc {pbc}", abs(found / exact - 1) < 1e-7)

random = np.random.default_rng(1)
for periodic in range(4):
    atoms = Atoms(
        scaled_positions=random.random((4, 3)),
        charges=[1, -1, 2, -2],
        cell=[[4, 0.5, 0], [-1, 5, 0.3], [0.7, 0.2, 6]],
        pbc=np.arange(3) < periodic,
        calculator=calculator,
    )
    forces, stress = atoms.get_forces(), atoms.get_stress(voigt=False)
    shift, strain = 1e-4 * random.normal(size=(4, 3)), 1e-4 * random.normal(size=(3, 3))

    work = (energy_of(atoms, shift=-shift) - energy_of(atoms, shift=shift)) / 2
    check(
        f"the forces with {periodic} periodic axes",
        abs(np.sum(forces * shift) / work - 1) < 1e-4,
    )
    work = (energy_of(atoms, strain=strain) - energy_of(atoms, strain=-strain)) / 2
    check(
        "and the stress",
        abs(np.sum(stress * strain) * atoms.cell.volume / work - 1) < 1e-4,
    )

before = tunings(calculator)
for seed in range(5):
    atoms.rattle(1e-3, seed=seed)
    atoms.get_forces()
check("small steps keep the plan", tunings(calculator) == before > 0)

pair = Atoms(positions=np.zeros((2, 3)), charges=[1, -1], calculator=calculator)
for attempt in "once", "again":
    message = raised(SvanteError, pair.get_forces)
    check(f"coincident charges raise Svante's message {attempt}", "coincide" in message)
pair.positions[1, 0] = 2
check("the calculator goes on", abs(pair.get_forces()[0, 0] - COULOMB / 4) < 1e-6)
check("no cell, no stress", raised(PropertyNotImplementedError, pair.get_stress))
check("a bad device", "abacus" in raised(SvanteError, lambda: Coulomb(device="abacus")))
