#!/usr/bin/env python3
"""Relaxes the ions and the cell of rock salt that has been shaken and sheared.

Svante gives the Coulomb forces, and nearest neighbours repel each other by
A exp(-r / rho). With Madelung's constant M, a pair of ions then has the energy
6 A exp(-r / rho) - M e^2 / (4 pi eps0 r), which is least at 2 r = 5.6275 Å.
"""

# Most of ASE has no annotations.
# mypy: allow-untyped-calls

from collections.abc import Sequence
from typing import cast

import numpy as np
from ase import Atoms
from ase.build import bulk
from ase.calculators.calculator import Calculator, all_changes
from ase.calculators.mixing import SumCalculator
from ase.neighborlist import neighbor_list
from ase.optimize import BFGS
from svante_ase import Coulomb

try:
    from ase.filters import UnitCellFilter
except ImportError:  # before ASE 3.23
    from ase.constraints import UnitCellFilter

A, RHO = 1090.0, 0.321  # eV and Å


class BornMayer(Calculator):
    """The repulsion of unlike ions that are nearest neighbours."""

    def __init__(self) -> None:
        super().__init__()
        self.implemented_properties = ["energy", "free_energy", "forces", "stress"]

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = all_changes,
    ) -> None:
        super().calculate(atoms, properties, system_changes)
        atoms = self.atoms
        assert atoms is not None

        # Each pair is listed from both ends.
        ion, r, vector = neighbor_list("idD", atoms, {("Na", "Cl"): 4.0})
        repulsion = A * np.exp(-r / RHO)
        push = -(repulsion / (RHO * r))[:, np.newaxis] * vector
        forces = np.zeros((len(atoms), 3))
        np.add.at(forces, ion, push)
        stress = vector.T @ push / (2 * atoms.cell.volume)
        self.results = {
            "energy": repulsion.sum() / 2,
            "free_energy": repulsion.sum() / 2,
            "forces": forces,
            "stress": stress.flat[[0, 4, 8, 5, 2, 1]],
        }


def main() -> None:
    salt = bulk("NaCl", "rocksalt", a=5.4, cubic=True)
    salt.set_initial_charges(np.where(salt.symbols == "Na", 1.0, -1.0))
    salt.set_cell(salt.cell + [[0.2, 0.3, 0], [0, 0, 0.1], [0, 0, 0]], scale_atoms=True)
    salt.rattle(0.05, seed=1)
    salt.calc = SumCalculator([Coulomb(accuracy=1e-7), BornMayer()])

    ions_and_cell = cast(Atoms, UnitCellFilter(salt))
    BFGS(ions_and_cell, logfile=None).run(fmax=1e-5, steps=500)

    print("lengths {:.4f} {:.4f} {:.4f} Å".format(*salt.cell.lengths()))
    print("angles  {:.2f} {:.2f} {:.2f} degrees".format(*salt.cell.angles()))
    print(f"energy  {2 * salt.get_potential_energy() / len(salt):.6f} eV a pair")


if __name__ == "__main__":
    main()
