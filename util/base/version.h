#pragma once

#define PERCH_VERSION "0.2.0"
