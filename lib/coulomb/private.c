#include "coulomb/private.h"

#define ADDRESS_OF(function) function,

const struct private_coulomb svante_private_coulomb = {
    methods, &p3m_method, property_infos, parameter_infos,
    PRIVATE_COULOMB(ADDRESS_OF)};
