/* Run by the build: writes dlib's face detector as a source file. dlib keeps it compressed, and unpacking takes ten
 * times as long as searching a picture. */
#include <dlib/image_processing/frontal_face_detector.h>

#include <fstream>

int main(int count, char **arguments)
{
    std::ofstream out(count == 2 ? arguments[1] : "");
    out << "static const char bytes[] = \"" << std::hex;
    for (const char byte : dlib::get_serialized_frontal_faces()) {
        out << "\\x" << (byte & 255);
    }
    out << "\";\nconst char *fly_hog_filters(unsigned long &size) { size = sizeof bytes - 1; return bytes; }"
        << std::endl;
    return !out;
}
