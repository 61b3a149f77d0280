description: |-
  Every rate form that Svante knows. The numbers are invented: the mixture burns
  plausibly, but this describes no real chemistry.

units: {length: cm, time: s, quantity: mol, activation-energy: cal/mol}

phases:
- name: forms
  thermo: ideal-gas
  elements: [H, O, C, N, Ar]
  species: [H2, H, O, O2, OH, H2O, HO2, H2O2, CO, CO2, C2H3, 'C4H6(1,3)', NO, N2, AR]
  kinetics: gas

species:
- name: H2
  composition: {H: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1000.0, 5000.0]
    data:
    - [3.45042, -4.83257e-06, 2.51529e-07, -3.46831e-11,
      -1.24369e-14, -1030.68, -3.91283]
    - [3.31167907, 0.000275848, 9.27278e-08, -3.30249e-11,
      2.76646e-15, -982.800844, -3.16007515]
- name: H
  composition: {H: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1000.0, 5000.0]
    data:
    - [2.5, 0.0, 0.0, 0.0, 0.0, 25353.7, -0.412671]
    - [2.5, 0.0, 0.0, 0.0, 0.0, 25353.7, -0.412671]
- name: O
  composition: {O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1000.0, 5000.0]
    data:
    - [2.6324, -0.000123656, -2.07838e-07, 3.70107e-10,
      -1.55017e-13, 29289.9, 4.40864]
    - [2.57433811, -8.92693e-05, 3.74509e-08, -7.00869e-12,
      4.84981e-16, 29312.1841, 4.73951591]
- name: O2
  composition: {O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1200.0, 5000.0]
    data:
    - [3.41024, -0.000131883, 1.87331e-06, -1.41866e-09,
      3.45772e-13, -1024.81, 5.19357]
    - [2.98985159, 0.00154965, -5.37908e-07, 8.77453e-11,
      -5.48457e-15, -948.298858, 7.20679544]
- name: OH
  composition: {H: 1, O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1385.0, 5000.0]
    data:
    - [3.50157, -1.59163e-05, 3.00287e-07, -8.04326e-11,
      1.11288e-15, 3524.57, 2.17169]
    - [3.22420355, 0.000505061, -3.0939e-08, -8.35156e-12,
      1.02542e-15, 3636.15602, 3.71038417]
- name: H2O
  composition: {H: 2, O: 1}
  thermo:
    model: NASA9
    temperature-ranges: [200.0, 900.0, 2100.0, 5000.0]
    data:
    - [616.858, -11.2781, 3.9846, -0.000337415, 2.01959e-06,
      -9.93102e-10, 1.50217e-13, -30228.5, 0.0137869]
    - [-362469.0, 1953.78, -0.450849831, 0.00498686, -1.53311e-06,
      2.32501e-10, -1.33541e-14, -41481.8622, 28.5207426]
    - [3709060.0, -7847.04, 9.36484945, -0.000215638, -1.15086e-08,
      4.55985e-12, -2.90856e-16, 22593.13, -42.5615171]
- name: HO2
  composition: {H: 1, O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1000.0, 5000.0]
    data:
    - [3.92597, -0.000364878, 5.60886e-06, -4.94431e-09,
      1.40891e-12, 248.51, 5.07417]
    - [3.1463151, 0.00363053, -1.3633e-06, 2.36522e-10,
      -1.55151e-14, 344.191253, 8.57966953]
- name: H2O2
  composition: {H: 2, O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1500.0, 5000.0]
    data:
    - [4.37707, 0.001789, 5.8754e-06, -5.9107e-09,
      1.61748e-12, -17662.3, 2.45944]
    - [5.44859524, 0.00351678, -1.26435e-06, 2.09768e-10,
      -1.32039e-14, -18450.7377, -4.75800367]
- name: CO
  composition: {C: 1, O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1000.0, 5000.0]
    data:
    - [3.40711, -8.78532e-05, 1.23396e-06, -8.43984e-10,
      1.82579e-13, -14371.5, 4.38003]
    - [3.01286851, 0.00123052, -4.13418e-07, 6.58924e-11,
      -4.05111e-15, -14277.4622, 6.35203493]
- name: CO2
  composition: {C: 1, O: 2}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1000.0, 5000.0]
    data:
    - [3.82503, 0.000516785, 9.38353e-06, -1.12797e-08,
      4.05546e-12, -48493.0, 3.4653]
    - [4.2632867, 0.00338204, -1.38063e-06, 2.53749e-10,
      -1.73407e-14, -48844.633, 0.128472142]
- name: C2H3
  composition: {C: 2, H: 3}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1100.0, 5000.0]
    data:
    - [4.18219, -0.000265109, 1.80944e-05, -1.80323e-08,
      5.58154e-12, 34238.6, 3.61811]
    - [3.71092782, 0.0087098, -3.36181e-06, 5.93065e-10,
      -3.93086e-14, 33839.711, 3.82091455]
- name: C4H6(1,3)
  composition: {C: 4, H: 6}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1400.0, 5000.0]
    data:
    - [6.1038, 0.00728702, 2.71708e-05, -2.86303e-08,
      8.28252e-12, 11019.1, -4.36471]
    - [10.5459513, 0.0147249, -5.42893e-06, 9.19451e-10,
      -5.88558e-14, 7921.65549, -34.0270762]
- name: NO
  composition: {N: 1, O: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 1000.0, 5000.0]
    data:
    - [3.50781, -9.95041e-05, 1.38207e-06, -1.05002e-09,
      2.57389e-13, 9893.1, 5.36839]
    - [3.16953632, 0.00118052, -4.17098e-07, 6.91742e-11,
      -4.38762e-15, 9963.64107, 7.01704112]
- name: N2
  composition: {N: 2}
  thermo:
    model: NASA9
    temperature-ranges: [200.0, 1000.0, 1800.0, 5000.0]
    data:
    - [333.971, -6.49941, 3.45257, -0.000229518, 1.29417e-06,
      -8.55863e-10, 1.90902e-13, -990.864, 3.41911]
    - [-113818.0, 719.724, 1.49155836, 0.00264954, -1.12939e-06,
      2.52077e-10, -2.35958e-14, -5026.33903, 15.651479]
    - [972555.0, -2545.51, 5.66731446, -0.00026207, 3.82278e-08,
      -3.07e-12, 1.04485e-16, 15562.5393, -13.5112808]
- name: AR
  composition: {Ar: 1}
  thermo:
    model: NASA7
    temperature-ranges: [200.0, 5000.0]
    data:
    - [2.5, 0.0, 0.0, 0.0, 0.0, -745.375, 4.39822]

reactions:
# Arrhenius
- equation: H + O2 <=> O + OH
  rate-constant: {A: 1.2e+14, b: 0.0, Ea: 15600.0}
- equation: O + H2 <=> H + OH
  rate-constant: {A: 6.1e+04, b: 2.65, Ea: 6200.0}
- equation: HO2 + H <=> H2 + O2
  rate-constant: [2.1e+13, 0.0, 900.0]
- equation: H2O2 + H <=> HO2 + H2
  rate-constant: {A: 4.4e+13, b: 0.0, Ea: 7700.0}

# Values with units
- equation: H2 + OH <=> H2O + H
  rate-constant: {A: 2.3e+05 m^3/kmol/s, b: 1.5, Ea: 14.644 kJ/mol}
- equation: N2 + O2 <=> 2 NO
  rate-constant: {A: 7.0e+08 m^3/mol/s, b: 0.0, Ea: 45000 K}

# Duplicates, one with a negative A
- equation: OH + HO2 <=> H2O + O2
  rate-constant: {A: 3.2e+13, b: 0.0, Ea: -450.0}
  duplicate: true
- equation: OH + HO2 <=> H2O + O2
  rate-constant: {A: -6.0e+12, b: 0.0, Ea: 900.0}
  negative-A: true
  duplicate: true

# An explicit reverse rate
- equation: 2 OH => O + H2O
  rate-constant: {A: 3.9e+04, b: 2.4, Ea: -2000.0}
- equation: O + H2O => 2 OH
  rate-constant: {A: 2.6e+06, b: 2.2, Ea: 15800.0}

# Third bodies
- equation: 2 O + M <=> O2 + M
  type: three-body
  rate-constant: {A: 7.0e+15, b: -0.5, Ea: 0.0}
- equation: H + OH + M <=> H2O + M
  type: three-body
  rate-constant: {A: 3.3e+22, b: -2.0, Ea: 0.0}
  efficiencies: {H2O: 7.5, AR: 0.4, NO: 1.6, 'C4H6(1,3)': 4.2}
- equation: 2 H + M <=> H2 + M
  type: three-body
  rate-constant: {A: 1.3e+18, b: -1.0, Ea: 0.0}
  efficiencies: {H2: 2.4, H2O: 11.0, AR: 0.0}
- equation: 2 H + AR <=> H2 + AR
  rate-constant: {A: 6.6e+17, b: -0.9, Ea: 0.0}

# Lindemann
- equation: CO + O (+M) <=> CO2 (+M)
  type: falloff
  low-P-rate-constant: {A: 2.0e+24, b: -2.7, Ea: 4000.0}
  high-P-rate-constant: {A: 2.2e+10, b: 0.0, Ea: 2300.0}
  efficiencies: {CO: 1.8, CO2: 3.5}
- equation: H + O2 (+H2O) <=> HO2 (+H2O)
  type: falloff
  low-P-rate-constant: {A: 5.0e+20, b: -1.2, Ea: 0.0}
  high-P-rate-constant: {A: 4.0e+12, b: 0.45, Ea: 0.0}

# Troe, with three, four and zero parameters
- equation: H + O2 (+M) <=> HO2 (+M)
  type: falloff
  low-P-rate-constant: {A: 5.5e+20, b: -1.7, Ea: 500.0}
  high-P-rate-constant: {A: 4.0e+12, b: 0.45, Ea: 0.0}
  Troe: {A: 0.6, T3: 120.0, T1: 5200.0}
  efficiencies: {H2: 1.9, H2O: 0.0, AR: 0.0}
- equation: H + O2 (+AR) <=> HO2 (+AR)
  type: falloff
  low-P-rate-constant: {A: 8.0e+19, b: -1.5, Ea: 480.0}
  high-P-rate-constant: {A: 4.0e+12, b: 0.45, Ea: 0.0}
  Troe: {A: 0.7, T3: 210.0, T1: 1900.0, T2: 5400.0}
- equation: H2O2 (+M) <=> 2 OH (+M)
  type: falloff
  low-P-rate-constant: {A: 3.0e+24, b: -2.3, Ea: 48500.0}
  high-P-rate-constant: {A: 2.4e+12, b: 0.9, Ea: 48500.0}
  Troe: {A: 0.55, T3: 0.0, T1: 8000.0, T2: 0.0}
- equation: HO2 (+M) <=> O + OH (+M)
  type: falloff
  low-P-rate-constant: {A: 4.0e+18, b: -0.4, Ea: 62000.0}
  high-P-rate-constant: {A: 9.0e+14, b: 0.0, Ea: 65000.0}
  Troe: {A: 0.0, T3: 2600.0, T1: 0.0}

# SRI, with three and five parameters
- equation: C4H6(1,3) (+M) <=> 2 C2H3 (+M)
  type: falloff
  low-P-rate-constant: {A: 6.0e+20, b: 0.0, Ea: 92000.0}
  high-P-rate-constant: {A: 8.0e+17, b: 0.0, Ea: 108000.0}
  SRI: {A: 0.5, B: 800.0, C: 1000.0}
- equation: O + H (+M) <=> OH (+M)
  type: falloff
  low-P-rate-constant: {A: 5.0e+18, b: -1.0, Ea: 0.0}
  high-P-rate-constant: {A: 3.0e+11, b: 0.2, Ea: 0.0}
  SRI: {A: 0.3, B: -150.0, C: 2400.0, D: 1.3, E: -0.05}
  efficiencies: {H2O: 5.0}

# Chemically activated
- equation: CO + OH (+M) <=> CO2 + H (+M)
  type: chemically-activated
  low-P-rate-constant: {A: 2.0e+07, b: 1.3, Ea: -700.0}
  high-P-rate-constant: {A: 4.0e+02, b: 1.6, Ea: 400.0}
  Troe: {A: 0.4, T3: 300.0, T1: 3100.0, T2: 7000.0}
  efficiencies: {H2O: 3.0}

# PLOG, with repeated pressures
- equation: HO2 + H <=> 2 OH
  type: pressure-dependent-Arrhenius
  rate-constants:
  - {P: 0.5 atm, A: 8.0e+13, b: 0.0, Ea: 300.0}
  - {P: 2.0 atm, A: 4.0e+13, b: 0.0, Ea: 250.0}
  - {P: 2.0 atm, A: 9.0e+10, b: 0.8, Ea: 1200.0}
  - {P: 405300 Pa, A: 2.5e+12, b: 0.45, Ea: 100.0}
  - {P: 10.1325 bar, A: 7.0e+13, b: 0.0, Ea: 400.0}
  - {P: 10.1325 bar, A: -2.0e+13, b: 0.0, Ea: 1500.0}

# Chebyshev
- equation: 2 HO2 <=> H2O2 + O2
  type: Chebyshev
  temperature-range: [280.0, 3600.0]
  pressure-range: [0.01 atm, 200.0 atm]
  data:
  - [12.2, 0.21, -0.04]
  - [0.45, -0.12, 0.02]
  - [0.3, 0.05, -0.011]
  - [0.08, -0.013, 4.0e-03]

# Four products
- equation: C2H3 + O2 <=> 2 CO + H2 + H
  rate-constant: {A: 3.0e+12, b: 0.0, Ea: 1000.0}
- equation: C4H6(1,3) + O2 => C2H3 + 2 CO + H2 + H
  rate-constant: {A: 4.0e+12, b: 0.0, Ea: 41000.0}
- equation: C4H6(1,3) + HO2 => C2H3 + 2 CO + 2 H2
  rate-constant: {A: 5.0e+11, b: 0.0, Ea: 12000.0}

# Fractional coefficients and orders
- equation: NO <=> 0.5 N2 + O
  rate-constant: {A: 3.0e+08, b: 0.0, Ea: 72000.0}
- equation: H2 + 0.5 O2 => H2O
  rate-constant: {A: 2.0e+08, b: 0.0, Ea: 30000.0}
- equation: C4H6(1,3) + 2 O2 => 4 CO + 3 H2
  rate-constant: {A: 6.0e+12, b: 0.0, Ea: 36000.0}
  orders: {'C4H6(1,3)': 1.25, O2: 0.6}
- equation: CO + 0.5 O2 => CO2
  rate-constant: {A: 5.0e+10, b: 0.0, Ea: 38000.0}
  orders: {O2: 0.35, H2O: 0.5}
  nonreactant-orders: true
