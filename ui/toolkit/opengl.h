// The system's library exports the functions of OpenGL 3.3, so no loader is needed.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
