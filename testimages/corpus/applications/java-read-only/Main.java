import java.io.*;
import java.net.ServerSocket;
import java.util.Properties;
import java.util.logging.*;

public class Main {
    public static void main(String[] args) throws IOException {
        Properties settings = new Properties();
        settings.load(new FileReader("application.properties"));
        String log = settings.getProperty("logging.file.name");
        if (log != null) Logger.getGlobal().addHandler(new FileHandler(log));
        ServerSocket server = new ServerSocket(Integer.parseInt(settings.getProperty("server.port")));
        while (true) server.accept().close();
    }
}
