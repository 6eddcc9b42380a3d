// What is refused before anything is sent. Each throws a usage error that names the fix.
#pragma once

#include <string>
#include <vector>

#include "lock/backend.h"
#include "lock/claim.h"

namespace holdfast {

void refuse_bad_names(const std::vector<std::string>& names);
void refuse_bad_claim(const Claim& claim);
void refuse_bad_term(const Term& term);
void refuse_what_store_cannot_honour(const Backend& backend, const Claim& claim, std::size_t names);

}  // namespace holdfast
