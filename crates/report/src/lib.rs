//! HTML reports and plots of loadsift results.
