description: |-
  A toy of hydrogen burning in air, for the examples. The numbers are invented:
  use a published mechanism for real work.

units: {length: cm, quantity: mol, activation-energy: cal/mol}

phases:
- name: toy
  thermo: ideal-gas
  elements: [H, O, N]
  species: [H2, O2, H2O, H, O, OH, HO2, N2]
  kinetics: gas

species:
- name: H2
  composition: {H: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[3.3, 4.0e-04, 0, 0, 0, -1001.674, -3.17]]
- name: O2
  composition: {O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[3.6, 4.5e-04, 0, 0, 0, -1093.341, 4.01]]
- name: H2O
  composition: {H: 2, O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[3.8, 1.1e-03, 0, 0, 0, -30288, 0.75]]
- name: H
  composition: {H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[2.5, 0, 0, 0, 0, 25474, -0.41]]
- name: O
  composition: {O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[2.5, 0, 0, 0, 0, 29202, 5.12]]
- name: OH
  composition: {H: 1, O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[3.4, 3.6e-04, 0, 0, 0, 3541, 2.65]]
- name: HO2
  composition: {H: 1, O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[4.4, 1.0e-03, 0, 0, 0, 87, 2.17]]
- name: N2
  composition: {N: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200, 5000]
    data: [[3.4, 4.2e-04, 0, 0, 0, -1032.378, 3.60]]

reactions:
- equation: H2 + O2 <=> H + HO2
  rate-constant: {A: 8.0e+13, b: 0, Ea: 56000}
- equation: H + O2 <=> O + OH
  rate-constant: {A: 1.0e+14, b: 0, Ea: 15000}
- equation: O + H2 <=> H + OH
  rate-constant: {A: 1.0e+14, b: 0, Ea: 11000}
- equation: OH + H2 <=> H + H2O
  rate-constant: {A: 5.0e+13, b: 0, Ea: 6000}
- equation: H + HO2 <=> 2 OH
  rate-constant: {A: 7.0e+13, b: 0, Ea: 300}
- equation: H + O2 + M <=> HO2 + M
  rate-constant: {A: 5.0e+18, b: -1, Ea: 0}
  efficiencies: {H2O: 10}
- equation: H + OH + M <=> H2O + M
  rate-constant: {A: 3.0e+22, b: -2, Ea: 0}
  efficiencies: {H2O: 10}
