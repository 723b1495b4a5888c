#pragma once
enum { STEP = 2 };
