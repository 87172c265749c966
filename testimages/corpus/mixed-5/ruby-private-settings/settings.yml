greeting: welcome
