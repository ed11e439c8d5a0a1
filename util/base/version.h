#pragma once

#define PERCH_VERSION "0.1.0"
