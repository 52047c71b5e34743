#pragma once

/// Tests use the names of every layer without qualifying them.
namespace tilesim {

namespace kernels {}
namespace fabric {}
namespace hardware {}
namespace compiler {}
namespace input {}
namespace run {}
namespace report {}
namespace study {}
namespace cli {}

using namespace kernels;
using namespace fabric;
using namespace hardware;
using namespace compiler;
using namespace input;
using namespace run;
using namespace report;
using namespace study;
using namespace cli;

}  // namespace tilesim
