import Demo.Tree
import Demo.Mirror
