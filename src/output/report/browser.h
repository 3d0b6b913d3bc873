#pragma once

#include <string>

namespace furrow::report {

// Opens an address in the desktop's browser. Other users can read a command line, so the browser is
// given a private file that leads on to the address. The file lasts as long as this object.
class BrowserLaunch {
 public:
  explicit BrowserLaunch(const std::string& url);
  BrowserLaunch(const BrowserLaunch&) = delete;
  BrowserLaunch& operator=(const BrowserLaunch&) = delete;
  ~BrowserLaunch();

 private:
  std::string path_;
};

}  // namespace furrow::report
